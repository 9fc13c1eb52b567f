-- A row per searched group, as in encode/groups.sql. Its id is also its key.
SELECT
  memberships.id,
  memberships.id AS group_key,
  CAST(sum(memberships.basket_count) AS BIGINT) AS basket_count,
  min(memberships.min_count) AS min_count
FROM memberships
GROUP BY memberships.id
