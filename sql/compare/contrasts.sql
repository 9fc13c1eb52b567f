-- A row per pair of proportions, as the contingency table that Fisher's test reads. Among the trials
-- of both samples, the "antecedent" is the sample with the higher hit rate and the "consequent" is a
-- hit. `evidence_count` is the smaller of the higher sample's hits and the lower sample's misses.
WITH directed AS (
  SELECT
    proportions.*,
    CAST(sign(
      CAST(proportions.hits AS DOUBLE) * proportions.baseline_trials
      - CAST(proportions.baseline_hits AS DOUBLE) * proportions.trials
    ) AS INT) AS direction
  FROM proportions
)
SELECT
  directed.*,
  CASE WHEN directed.direction > 0 THEN directed.hits ELSE directed.baseline_hits END AS count,
  CASE WHEN directed.direction > 0 THEN directed.trials ELSE directed.baseline_trials END
    AS antecedent_count,
  directed.hits + directed.baseline_hits AS consequent_count,
  greatest(directed.trials + directed.baseline_trials, 1) AS basket_count,
  CASE
    WHEN directed.direction > 0
      THEN least(directed.hits, directed.baseline_trials - directed.baseline_hits)
    ELSE least(directed.baseline_hits, directed.trials - directed.hits)
  END AS evidence_count
FROM directed
