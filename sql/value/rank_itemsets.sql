-- A row per itemset so far that counts towards top_value and reaches its group's min_value.
WITH itemsets AS (
  SELECT ranked.* FROM ranked
  UNION ALL
  SELECT counts.group_id, CAST(counts.value AS DOUBLE) AS value
  FROM counts
  WHERE counts.id IN (SELECT rankable.id FROM rankable)
)
SELECT itemsets.*
FROM itemsets
JOIN thresholds ON thresholds.group_id = itemsets.group_id
WHERE itemsets.value - thresholds.min_value >= 0
