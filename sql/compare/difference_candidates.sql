-- A row per pattern and group in which it may be tested: the groups in which it was mined, and all
-- other groups if it was mined in the baseline group or is frequent in all baskets. A group whose
-- antecedent count is below $required_evidence_count cannot be significant and is omitted, which
-- keeps the row count far below patterns times groups.
WITH bounds AS (
  SELECT
    min(group_baselines.baseline_min_count) AS min_count,
    max(CASE WHEN group_baselines.is_baseline THEN group_baselines.id END) AS baseline_id
  FROM group_baselines
),
baseline_patterns AS (
  SELECT pattern_totals.*
  FROM pattern_totals
  CROSS JOIN bounds
  WHERE CASE
    WHEN $has_baseline THEN list_contains(pattern_totals.group_ids, bounds.baseline_id)
    ELSE pattern_totals.total >= bounds.min_count
  END
),
antecedent_groups AS (
  SELECT group_counts.id, group_counts.group_id
  FROM group_counts
  WHERE $required_evidence_count > 0 AND group_counts.count >= $required_evidence_count
  UNION ALL
  SELECT antecedents.antecedent_id AS id, group_baselines.id AS group_id
  FROM (
    SELECT DISTINCT baseline_patterns.antecedent_id
    FROM baseline_patterns
    WHERE $required_evidence_count = 0
  ) AS antecedents
  CROSS JOIN group_baselines
)
SELECT
  pattern_totals.id, unnest(pattern_totals.group_ids) AS group_id, TRUE AS is_mined,
  pattern_totals.length,
  pattern_totals.itemset_id, pattern_totals.antecedent_id, pattern_totals.consequent_id,
  pattern_totals.total, pattern_totals.antecedent_total, pattern_totals.consequent_total
FROM pattern_totals
UNION ALL
SELECT
  baseline_patterns.id, antecedent_groups.group_id, $has_baseline AS is_mined,
  baseline_patterns.length,
  baseline_patterns.itemset_id, baseline_patterns.antecedent_id, baseline_patterns.consequent_id,
  baseline_patterns.total, baseline_patterns.antecedent_total, baseline_patterns.consequent_total
FROM baseline_patterns
JOIN antecedent_groups ON antecedent_groups.id = baseline_patterns.antecedent_id
WHERE NOT list_contains(baseline_patterns.group_ids, antecedent_groups.group_id)
