-- A row per basket and searched group that contains it. The basket gets a new `tid`, because
-- different groups may use the same one.
SELECT
  memberships.id AS group_key,
  row_number() OVER () AS tid,
  baskets.size,
  baskets.weight,
  baskets.group_key AS source_group_key,
  baskets.tid AS source_tid
FROM baskets
JOIN memberships ON memberships.group_key = baskets.group_key
