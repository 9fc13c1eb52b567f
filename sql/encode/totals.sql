-- One row: the size of the mined data, and the range of the groups' thresholds.
SELECT
  count(*) AS group_count,
  CAST(coalesce(sum(groups.basket_count), 0) AS BIGINT) AS basket_count,
  (
    SELECT count(DISTINCT item_counts.item) FROM item_counts WHERE NOT item_counts.is_excluded
  ) AS item_count,
  min(groups.min_count) AS lowest_min_count,
  max(groups.min_count) AS highest_min_count
FROM groups
