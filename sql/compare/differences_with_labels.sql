-- A row per difference, with the labels of each side. An itemset has NULL antecedent labels.
SELECT
  rules.*,
  antecedents.labels AS antecedent_labels,
  consequents.labels AS consequent_labels
FROM rules
LEFT JOIN label_lists AS antecedents ON antecedents.id = rules.antecedent_id
JOIN label_lists AS consequents ON consequents.id = rules.consequent_id
