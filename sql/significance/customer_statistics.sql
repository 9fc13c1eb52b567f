-- A row per distinct test, with its cluster-robust statistic: the sum of the units' residuals over
-- the root of their sum of squares. A residual is the observed count minus the expected count.
WITH test_bands AS (
  SELECT tests.id, tests.antecedent_id, probabilities.band,
    tests.scale * probabilities.probability AS probability
  FROM tests
  JOIN probabilities ON probabilities.id = tests.consequent_id
),
terms AS (
  SELECT tests.id, matches.unit, matches.copies, CAST(matches.weight AS DOUBLE) AS residual
  FROM matches
  JOIN tests ON tests.itemset_id = matches.id
  UNION ALL
  SELECT test_bands.id, matches.unit, matches.copies, -matches.weight * test_bands.probability
  FROM matches
  JOIN test_bands ON test_bands.antecedent_id = matches.id AND test_bands.band = matches.band
),
units AS (
  SELECT terms.id, sum(terms.residual) AS residual, min(terms.copies) AS copies
  FROM terms
  GROUP BY terms.id, terms.unit
)
SELECT
  units.id,
  sum(units.residual) / sqrt(greatest(sum(units.residual * units.residual / units.copies), 1e-12))
    AS z
FROM units
GROUP BY units.id
