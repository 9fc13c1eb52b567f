-- A row per distinct itemset to count. `group_id` is 0, because all groups share the itemset.
WITH itemsets AS (
  SELECT patterns.itemset FROM patterns
  UNION ALL
  SELECT patterns.antecedent FROM patterns
  UNION ALL
  SELECT patterns.consequent FROM patterns WHERE $min_lift IS NOT NULL
  UNION ALL
  SELECT subpatterns.itemset FROM subpatterns
  UNION ALL
  SELECT subpatterns.antecedent FROM subpatterns
)
SELECT
  CAST(row_number() OVER () AS INT) AS id,
  0 AS group_id,
  itemsets.itemset,
  CAST(array_length(itemsets.itemset, 1) AS INT) AS length
FROM itemsets
GROUP BY itemsets.itemset
