-- A row per pair, with its trials divided by the design effect of the customers (Rao and Scott).
-- The counts are those of the trials without the pair, for significance/binomial_test.sql.
WITH effects AS (
  SELECT pairs.*, 1 + a.clustering * b.clustering AS design_effect
  FROM pairs
  JOIN clustering AS a ON a.id = pairs.a
  JOIN clustering AS b ON b.id = pairs.b
)
SELECT
  effects.a,
  effects.b,
  effects.log_alpha,
  effects.trials / effects.design_effect AS antecedent_count,
  (effects.trials - effects.pair_count) / effects.design_effect AS count,
  (effects.trials - effects.tested_mean) / effects.design_effect AS expected_count
FROM effects
