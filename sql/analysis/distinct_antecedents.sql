-- A row per group and distinct antecedent.
SELECT
  CAST(row_number() OVER () AS INT) AS id,
  rules.group_id,
  rules.antecedent AS itemset,
  array_length(rules.antecedent, 1) AS length
FROM rules
GROUP BY rules.group_id, rules.antecedent
