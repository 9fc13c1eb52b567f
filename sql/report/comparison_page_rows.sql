-- A page row per difference, most significant first. If $reference_id is one of only two groups,
-- its rows are restated for the other group, $focus_id, and each difference is kept once.
-- DuckDB only.
WITH oriented AS (
  SELECT d.*, coalesce(d.group_id = $reference_id, FALSE) AS is_mirrored
  FROM differences AS d
  QUALIFY $reference_id IS NULL OR row_number() OVER (
    PARTITION BY d.antecedent, d.consequent ORDER BY d.is_significant DESC, is_mirrored
  ) = 1
)
SELECT
  row_number() OVER (
    ORDER BY d.is_significant DESC, round(d.log_p, 6), d.group_id DESC, d.antecedent, d.consequent
  ) AS id,
  CASE WHEN d.is_mirrored THEN $focus_id ELSE d.group_id END AS group_id,
  d.antecedent,
  d.consequent,
  CASE WHEN d.is_mirrored THEN d.baseline_hits ELSE d.hits END AS count,
  CASE WHEN d.is_mirrored THEN d.baseline_trials ELSE d.trials END AS antecedent_count,
  CASE WHEN d.is_mirrored THEN d.hits ELSE d.baseline_hits END AS base_count,
  CASE WHEN d.is_mirrored THEN d.trials ELSE d.baseline_trials END AS base_total,
  d.is_significant,
  d.is_significant AND len(d.consequent) = 1 AS is_headline,
  CASE WHEN NOT d.is_mirrored THEN $customer_count END AS customer_count,
  CASE WHEN d.is_mirrored THEN $baseline_value ELSE $value END AS value,
  CASE WHEN d.is_mirrored THEN $value ELSE $baseline_value END AS base_value
FROM oriented AS d
