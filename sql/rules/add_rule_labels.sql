-- The rules, with the labels of both sides.
SELECT rules.*, a.labels AS antecedent_labels, c.labels AS consequent_labels
FROM rules
JOIN label_lists AS a ON a.id = rules.antecedent_id
JOIN label_lists AS c ON c.id = rules.consequent_id
