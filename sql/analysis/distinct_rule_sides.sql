-- A row per distinct antecedent or consequent, across all groups.
WITH sides AS (
  SELECT rules.antecedent AS itemset FROM rules UNION SELECT rules.consequent FROM rules
)
SELECT
  CAST(row_number() OVER () AS INT) AS id,
  sides.itemset,
  array_length(sides.itemset, 1) AS length
FROM sides
