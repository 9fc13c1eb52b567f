-- A row per pair, with its expected count under the null model. `tested_mean` is that count less the
-- allowance for model error, but not less than the observed count.
WITH sums AS (
  SELECT
    probabilities.a,
    probabilities.b,
    sum(probabilities.basket_count * probabilities.probability) AS expected,
    sum(probabilities.basket_count * probabilities.tested_probability) AS tested_mean
  FROM probabilities
  GROUP BY probabilities.a, probabilities.b
)
SELECT pairs.a, pairs.b, pairs.count, pairs.trials, pairs.log_alpha, sums.expected,
  greatest(sums.tested_mean, pairs.count) AS tested_mean
FROM pairs
JOIN sums ON sums.a = pairs.a AND sums.b = pairs.b
