-- The tests, with the logarithm of the binomial upper tail of `count`, in antecedent_count trials
-- with a mean of expected_count. The tail is bounded by a geometric series from its first two
-- terms, which is tight at the levels that a corrected test needs.
WITH trials AS (
  SELECT
    tests.*,
    least(greatest(tests.expected_count / tests.antecedent_count, 1e-100), 1 - 1e-15) AS p,
    CAST(tests.antecedent_count - tests.count AS DOUBLE) AS failure_count
  FROM tests
)
SELECT
  trials.*,
  CASE
    WHEN trials.count <= trials.expected_count THEN 0
    ELSE lgamma(trials.antecedent_count + 1) - lgamma(trials.count + 1)
      - lgamma(trials.failure_count + 1)
      + trials.count * ln(trials.p) + trials.failure_count * ln(1 - trials.p)
      - ln(greatest(
        1e-100, 1 - trials.failure_count / (trials.count + 1) * trials.p / (1 - trials.p)
      ))
  END AS log_p
FROM trials
