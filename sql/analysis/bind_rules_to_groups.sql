-- A row per saved rule and group that it applies to. `group_id` is NULL if the rule's group is not
-- in the source. An itemset is represented as a rule with the same items on both sides.
SELECT
  groups.id AS group_id,
  coalesce(groups.basket_count, 0) AS basket_count,
  input_rules.group_key,
  list_sort(input_rules.antecedent) AS antecedent,
  list_sort(input_rules.consequent) AS consequent,
  list_sort(CASE
    WHEN input_rules.antecedent = input_rules.consequent THEN input_rules.antecedent
    ELSE list_concat(input_rules.antecedent, input_rules.consequent)
  END) AS itemset,
  input_rules.confidence,
  input_rules.lift,
  input_rules.support,
  input_rules.count,
  input_rules.antecedent_count,
  input_rules.consequent_count,
  input_rules.saved_measure
FROM input_rules
LEFT JOIN groups ON $join_condition
