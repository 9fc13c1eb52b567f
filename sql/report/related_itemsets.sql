-- A row per side and per pair of the rules of related_rules.sql.
SELECT rules.antecedent_id AS id, rules.group_id, [rules.item] AS itemset, 1 AS length,
  rules.antecedent_count AS count
FROM rules
UNION
SELECT rules.consequent_id, rules.group_id, [rules.related], 1, rules.consequent_count FROM rules
UNION
SELECT rules.itemset_id, rules.group_id, [rules.item, rules.related], 2, rules.count FROM rules
