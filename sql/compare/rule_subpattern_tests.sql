-- A row per rule difference and antecedent item, with the logarithm of the p-value of Woolf's test.
-- Mills' ratio gives an upper bound on the normal tail.
WITH z_scores AS (
  SELECT statistics.id, statistics.group_id, statistics.log_ratio / sqrt(statistics.variance) AS z
  FROM statistics
)
SELECT
  z_scores.id,
  z_scores.group_id,
  CASE
    WHEN z_scores.z > 0.5 THEN -z_scores.z * z_scores.z / 2 - ln(z_scores.z * sqrt(2 * pi()))
    ELSE 0
  END AS log_p
FROM z_scores
