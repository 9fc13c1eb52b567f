-- A row per rule, with the public result columns.
SELECT
  $group_columns,
  a.steps AS antecedent,
  $consequent AS consequent,
  rules.count,
  rules.antecedent_count,
  rules.consequent_count,
  rules.support,
  rules.confidence,
  rules.lift,
  $measure_columns,
  $label_columns
FROM rules
JOIN groups ON groups.id = rules.group_id
JOIN decoded AS a ON a.id = rules.antecedent
JOIN decoded AS c ON c.id = rules.consequent
JOIN labeled AS a_labels ON a_labels.id = rules.antecedent
JOIN labeled AS c_labels ON c_labels.id = rules.consequent
