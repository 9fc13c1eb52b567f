-- A row per group and itemset that `score` counts: each rule's antecedent, consequent and union.
WITH itemsets AS (
  SELECT rules.group_id, rules.antecedent AS itemset FROM rules
  UNION
  SELECT rules.group_id, rules.consequent FROM rules
  UNION
  SELECT rules.group_id, rules.itemset FROM rules
)
SELECT
  CAST(row_number() OVER () AS INT) AS id,
  itemsets.group_id,
  itemsets.itemset,
  array_length(itemsets.itemset, 1) AS length
FROM itemsets
