-- The rules, with the expected count of their unconditional test. It is rounded to 10 significant
-- digits, because the last digits of a sum of doubles depend on the order of its terms.
WITH own AS (
  SELECT tests.*,
    power(CAST(10 AS DOUBLE), 9 - floor(ln(greatest(tests.expected_count, 1e-100)) / ln(10e0)))
      AS precision_factor
  FROM tests
  WHERE NOT tests.is_conditional
)
SELECT
  rules.*,
  floor(own.expected_count * own.precision_factor + 0.5) / own.precision_factor AS expected_count
FROM rules
JOIN own ON own.antecedent_id = rules.antecedent_id AND own.consequent_id = rules.consequent_id
