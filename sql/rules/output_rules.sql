-- A row per rule, with the public columns.
SELECT
  $group_columns,
  rules.antecedent,
  rules.consequent,
  rules.count,
  rules.antecedent_count,
  rules.consequent_count,
  $measure_columns,
  $more_columns
FROM rules
LEFT JOIN groups ON groups.id = rules.group_id
