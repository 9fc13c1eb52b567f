-- A row per distinct pattern and group, for the groups that are in the source.
SELECT
  CAST(row_number() OVER () AS INT) AS id,
  rules.group_id,
  rules.antecedent,
  rules.consequent,
  rules.itemset,
  array_length(rules.itemset, 1) AS length
FROM rules
WHERE rules.group_id IS NOT NULL
GROUP BY rules.group_id, rules.antecedent, rules.consequent, rules.itemset
