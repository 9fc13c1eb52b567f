-- A row per itemset and group in which it occurs, from the packed ids of group_covers.sql.
-- Every basket contains the empty itemset.
SELECT
  CAST(partition_counts.id >> 31 AS INT) AS id,
  CAST(-(partition_counts.id & 2147483647) AS INT) AS group_id,
  CAST(sum(partition_counts.count) AS BIGINT) AS count
FROM partition_counts
GROUP BY partition_counts.id
UNION ALL
SELECT itemsets.id, group_baselines.id AS group_id, group_baselines.basket_count AS count
FROM itemsets
CROSS JOIN group_baselines
WHERE itemsets.length = 0
