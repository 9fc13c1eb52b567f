-- A row per group before the threshold search. `min_threshold` is the lowest count to try, and
-- `threshold` is NULL until the group is resolved. `ranked_count` itemsets reach the threshold.
SELECT
  groups.id,
  groups.group_key,
  groups.basket_count,
  greatest(groups.min_count, $min_threshold) AS min_threshold,
  groups.basket_count + 1 AS min_count,
  CAST(NULL AS BIGINT) AS threshold,
  0e0 AS ranked_count
FROM groups
