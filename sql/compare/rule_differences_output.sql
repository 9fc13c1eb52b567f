-- The `rules` result of `compare`: a row per group and rule that differs from the baseline.
SELECT
  $group_columns,
  rules.antecedent,
  rules.consequent,
  rules.hits AS count,
  rules.trials AS antecedent_count,
  rules.hit_rate AS confidence,
  rules.baseline_hits AS baseline_count,
  rules.baseline_trials AS baseline_antecedent_count,
  rules.baseline_hit_rate AS baseline_confidence,
  rules.hit_rate - rules.baseline_hit_rate AS difference,
  $p_value AS p_value,
  $more_columns
FROM rules
JOIN groups ON groups.id = rules.group_id
