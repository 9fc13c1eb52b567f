-- A row per group, with a `min_count` of at least $min_threshold.
SELECT
  groups.id,
  groups.group_key,
  groups.basket_count,
  greatest(groups.min_count, $min_threshold) AS min_count
FROM groups
