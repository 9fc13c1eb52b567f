-- A row per rule, with the labels of its antecedent and consequent.
SELECT
  rules.*,
  antecedents.labels AS antecedent_labels,
  consequents.labels AS consequent_labels
FROM rules
JOIN side_labels AS antecedents ON antecedents.itemset = rules.antecedent
JOIN side_labels AS consequents ON consequents.itemset = rules.consequent
