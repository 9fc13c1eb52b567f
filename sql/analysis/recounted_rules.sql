-- A row per rule and group, with the rule's four counts in the source.
SELECT
  unions.id AS itemset_id,
  antecedents.id AS antecedent_id,
  consequents.id AS consequent_id,
  unions.length,
  rules.group_id,
  rules.group_key,
  rules.antecedent,
  rules.consequent,
  coalesce(unions.count, 0) AS count,
  coalesce(antecedents.count, 0) AS antecedent_count,
  coalesce(consequents.count, 0) AS consequent_count,
  rules.basket_count
FROM rules
LEFT JOIN itemsets AS unions ON unions.group_id = rules.group_id AND unions.itemset = rules.itemset
LEFT JOIN itemsets AS antecedents
  ON antecedents.group_id = rules.group_id AND antecedents.itemset = rules.antecedent
LEFT JOIN itemsets AS consequents
  ON consequents.group_id = rules.group_id AND consequents.itemset = rules.consequent
