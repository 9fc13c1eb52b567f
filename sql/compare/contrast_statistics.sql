-- A row per contrast, with its cluster-robust statistic `z`. The variance is the larger of two
-- estimates. The sandwich estimate is the sum of the units' squared scores; it is too low if a
-- small group lacks the few customers who buy most. The other estimate uses the variance of the
-- hit rate between all units, of both sides. contrast_terms.sql defines the forms.
WITH sums AS (
  SELECT
    squares.id, squares.group_id, squares.test_id,
    sum(CASE WHEN squares.form = 1 THEN squares.square_sum ELSE 0 END) AS score,
    sum(CASE WHEN squares.form = 2 THEN squares.square_sum ELSE 0 END) AS residual,
    sum(CASE WHEN squares.form = 3 THEN squares.square_sum ELSE 0 END) AS size,
    sum(CASE WHEN squares.form = 4 THEN squares.square_sum ELSE 0 END) AS imbalance
  FROM squares
  GROUP BY squares.id, squares.group_id, squares.test_id
),
samples AS (
  SELECT
    sums.*,
    contrasts.direction * (
      CAST(contrasts.hits AS DOUBLE) / contrasts.trials
      - CAST(contrasts.baseline_hits AS DOUBLE) / contrasts.baseline_trials
    ) AS difference,
    1e0 / contrasts.trials + 1e0 / contrasts.baseline_trials AS reciprocal_sum,
    CAST(contrasts.hits + contrasts.baseline_hits AS DOUBLE)
      / (contrasts.trials + contrasts.baseline_trials) AS p,
    contrasts.trials + contrasts.baseline_trials AS n
  FROM sums
  JOIN contrasts
    ON contrasts.id = sums.id AND contrasts.group_id = sums.group_id
    AND contrasts.trials_id = sums.test_id
),
components AS (
  SELECT
    samples.*,
    least(samples.p * (1 - samples.p), greatest(
      0,
      (samples.residual - samples.n * samples.p * (1 - samples.p))
        / greatest(samples.size - samples.n, 1)
    )) AS between_variance
  FROM samples
)
SELECT
  t.id,
  t.group_id,
  t.test_id,
  t.difference / sqrt(greatest(
    t.score,
    (t.p * (1 - t.p) - t.between_variance) * t.reciprocal_sum + t.between_variance * t.imbalance,
    1e-300
  )) AS z
FROM components AS t
