-- A row per pattern and group, with the logarithm of the two-sided p-value, which is twice the
-- smaller tail. Insignificant rows are kept only if `alpha` is unset.
WITH tests AS (
  SELECT
    fisher_tests.*,
    fisher_tests.log_p + ln(2) <= fisher_tests.log_alpha
      AND fisher_tests.evidence_count >= $min_evidence_count AS is_significant
  FROM fisher_tests
)
SELECT
  tests.id, tests.group_id, tests.length, tests.itemset_id, tests.antecedent_id,
  tests.hits, tests.trials, tests.baseline_hits, tests.baseline_trials, tests.direction,
  CASE WHEN tests.direction = 0 THEN 0 ELSE least(tests.log_p + ln(2), 0) END AS log_p,
  tests.log_alpha,
  tests.is_significant
FROM tests
WHERE tests.is_significant OR $required_evidence_count = 0
