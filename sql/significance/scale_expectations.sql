-- The tests, with their expected counts. `scale` is the ratio of the observed to the expected count
-- of the consequent within the base, so a conditional test takes the simpler rule as given.
SELECT
  tests.*,
  coalesce(tests.consequent_count / nullif(base.expected_count, 0), 1) AS scale,
  least(
    coalesce(own.expected_count, 0)
      * coalesce(tests.consequent_count / nullif(base.expected_count, 0), 1),
    tests.antecedent_count
  ) AS expected_count
FROM tests
LEFT JOIN expected AS own
  ON own.antecedent_id = tests.antecedent_id AND own.consequent_id = tests.consequent_id
LEFT JOIN expected AS base
  ON base.antecedent_id = tests.base_id AND base.consequent_id = tests.consequent_id
