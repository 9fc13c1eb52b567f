-- A row per antecedent or base of a test, and consequent of that test: the number of its baskets
-- that would contain the consequent under the null model.
WITH pairs AS (
  SELECT tests.antecedent_id, tests.consequent_id FROM tests
  UNION
  SELECT tests.base_id, tests.consequent_id FROM tests WHERE tests.base_id > 0
)
SELECT
  pairs.antecedent_id,
  pairs.consequent_id,
  sum(band_counts.count * probabilities.probability) AS expected_count
FROM pairs
JOIN band_counts ON band_counts.id = pairs.antecedent_id
-- An outer join prevents a planner from joining the counts and probabilities by band first.
LEFT JOIN probabilities
  ON probabilities.id = pairs.consequent_id AND probabilities.band = band_counts.band
GROUP BY pairs.antecedent_id, pairs.consequent_id
