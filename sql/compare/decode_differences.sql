-- A row per difference, with the pattern's items. `antecedent_id` and `consequent_id` are the keys
-- for the label lists.
SELECT
  differences.id,
  differences.group_id,
  patterns.antecedent,
  patterns.consequent,
  2 * CAST(differences.id AS BIGINT) AS antecedent_id,
  2 * CAST(differences.id AS BIGINT) + 1 AS consequent_id,
  differences.hits,
  differences.trials,
  differences.baseline_hits,
  differences.baseline_trials,
  CAST(differences.hits AS DOUBLE) / nullif(differences.trials, 0) AS hit_rate,
  CAST(differences.baseline_hits AS DOUBLE) / nullif(differences.baseline_trials, 0)
    AS baseline_hit_rate,
  CAST(differences.log_p AS DOUBLE) AS log_p,
  differences.is_significant,
  $more_columns
FROM differences
JOIN patterns ON patterns.id = differences.id
