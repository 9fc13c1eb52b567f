-- The unconditional tests, with the columns of significance/scale_expectations.sql, as if every
-- basket of the antecedent were in the band where the consequent is most probable.
WITH maxima AS (
  SELECT probabilities.id, max(probabilities.probability) AS probability
  FROM probabilities
  GROUP BY probabilities.id
)
SELECT
  tests.*,
  CAST(1 AS DOUBLE) AS scale,
  tests.antecedent_count * least(maxima.probability, 1) AS expected_count
FROM tests
JOIN maxima ON maxima.id = tests.consequent_id
WHERE NOT tests.is_conditional
