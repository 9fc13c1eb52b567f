-- A row per antecedent and consequent of the differing patterns, for label lookup.
SELECT
  rules.antecedent_id AS id,
  rules.antecedent AS itemset,
  CAST(array_length(rules.antecedent, 1) AS INT) AS length
FROM rules
UNION
SELECT rules.consequent_id, rules.consequent, CAST(array_length(rules.consequent, 1) AS INT)
FROM rules
