-- A row per rule, item x of its antecedent and item y of its consequent: the test of y against x,
-- among the baskets that contain all other items of the rule. Those items are the base.
-- The tested antecedent is the base plus x, and the four counts are those within the base.
SELECT
  rules.itemset_id,
  rules.antecedent_id AS rule_antecedent_id,
  rules.group_id,
  rules.length,
  without_y.subset AS antecedent_id,
  only_y.id AS consequent_id,
  base.subset AS base_id,
  rules.count,
  without_y.subset_count AS antecedent_count,
  without_x.subset_count AS consequent_count,
  base.subset_count AS basket_count,
  TRUE AS is_conditional
FROM rules
JOIN subsets AS x ON x.id = rules.antecedent_id
-- These always match. Outer joins prevent a planner from joining the subsets by item first.
LEFT JOIN subsets AS y ON y.id = rules.consequent_id
LEFT JOIN subsets AS without_x ON without_x.id = rules.itemset_id AND without_x.item = x.item
LEFT JOIN subsets AS without_y ON without_y.id = rules.itemset_id AND without_y.item = y.item
LEFT JOIN subsets AS base ON base.id = without_y.subset AND base.item = x.item
LEFT JOIN subsets AS only_y ON only_y.item = y.item AND only_y.subset < 0
