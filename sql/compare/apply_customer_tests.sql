-- The differences, where a significant one must also pass its two-sided test by customer.
-- Insignificant rows are kept only if `alpha` is unset.
WITH tests AS (
  SELECT
    differences.*,
    coalesce(customer_tests.log_p + ln(2) <= differences.log_alpha, FALSE) AS has_passed
  FROM differences
  LEFT JOIN customer_tests
    ON customer_tests.id = differences.id AND customer_tests.group_id = differences.group_id
)
SELECT
  tests.id, tests.group_id, tests.length, tests.itemset_id, tests.antecedent_id,
  tests.hits, tests.trials, tests.baseline_hits, tests.baseline_trials, tests.direction,
  tests.log_p, tests.log_alpha, tests.has_passed AS is_significant
FROM tests
WHERE tests.has_passed OR $required_evidence_count = 0
