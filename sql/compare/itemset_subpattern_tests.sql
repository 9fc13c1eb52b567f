-- A row per itemset difference and subpattern, with the logarithm of the one-sided p-value.
SELECT
  fisher_tests.id,
  fisher_tests.group_id,
  CASE
    WHEN fisher_tests.direction = fisher_tests.expected_direction THEN fisher_tests.log_p
    ELSE 0
  END AS log_p
FROM fisher_tests
