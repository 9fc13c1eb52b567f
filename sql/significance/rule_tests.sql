-- A row per rule: the test of its consequent against its antecedent, among all baskets.
-- The columns are those of significance/conditional_tests.sql, with the empty itemset as the base.
SELECT
  rules.itemset_id,
  rules.antecedent_id AS rule_antecedent_id,
  rules.group_id,
  rules.length,
  rules.antecedent_id,
  rules.consequent_id,
  rules.group_id AS base_id,
  rules.count,
  rules.antecedent_count,
  rules.consequent_count,
  rules.basket_count,
  FALSE AS is_conditional
FROM rules
