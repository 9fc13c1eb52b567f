-- A row per group that is also searched as part of the pool, with the pool's id and `min_count`.
-- An itemset that is frequent in several groups together is frequent in one of them, unless
-- $min_threshold raises that group's threshold above its share. Only such groups are pooled, and
-- only if a baseline can consist of several groups. The pool's `min_count` is the threshold of the
-- pool without its largest group.
WITH totals AS (SELECT min(groups.id) - 1 AS pool_id, count(*) AS group_count FROM groups),
members AS (
  SELECT groups.*
  FROM groups
  WHERE (groups.min_count <= $max_raised_count OR groups.min_count > groups.basket_count)
    AND groups.basket_count * CAST(coalesce($min_support, 0) AS DOUBLE) <= groups.min_count - 1
),
sizes AS (
  SELECT
    count(*) AS member_count,
    sum(members.basket_count) - max(members.basket_count) AS other_basket_count
  FROM members
)
SELECT
  members.group_key,
  members.basket_count,
  CAST(totals.pool_id AS INT) AS id,
  CAST(greatest(
    $min_threshold,
    floor(sizes.other_basket_count * CAST(coalesce($min_support, 0) AS DOUBLE))
  ) AS BIGINT) AS min_count
FROM members
CROSS JOIN totals
CROSS JOIN sizes
WHERE totals.group_count > 2 AND sizes.member_count > 1 AND $max_raised_count > 1
  AND NOT $has_baseline
