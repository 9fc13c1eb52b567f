-- A row per itemset. `total` is its count in the baseline group if $has_baseline, and otherwise its
-- count in all baskets.
WITH sums AS (
  SELECT group_counts.id, CAST(sum(group_counts.count) AS BIGINT) AS total
  FROM group_counts
  LEFT JOIN group_baselines ON group_baselines.id = group_counts.group_id
  WHERE group_baselines.is_baseline OR NOT $has_baseline
  GROUP BY group_counts.id
)
SELECT itemsets.id, itemsets.itemset, itemsets.length, coalesce(sums.total, 0) AS total
FROM itemsets
LEFT JOIN sums ON sums.id = itemsets.id
