-- A row per step, with the first and last step that the gap constraints allow after it.
-- Both time bounds of each step are sorted together with the step times of its sequence, so a
-- running count gives their step indexes. `point_type`: 0 lower bound, 1 step, 2 upper bound.
WITH step_times AS (
  SELECT steps.sequence_id, steps.step, min($step_time) AS step_time
  FROM steps
  WHERE $condition
  GROUP BY steps.sequence_id, steps.step
),
points AS (
  SELECT t.sequence_id, t.step, t.step_time + coalesce($min_gap, 0) AS point_time, 0 AS point_type
  FROM step_times AS t
  UNION ALL
  SELECT t.sequence_id, t.step, t.step_time, 1 FROM step_times AS t
  UNION ALL
  SELECT t.sequence_id, t.step, t.step_time + $max_gap, 2 FROM step_times AS t
),
ranked AS (
  SELECT
    points.*,
    count(CASE WHEN points.point_type = 1 THEN 1 END) OVER (
      PARTITION BY points.sequence_id ORDER BY points.point_time NULLS LAST, points.point_type
    ) AS preceding_steps
  FROM points
)
SELECT
  ranked.sequence_id,
  ranked.step,
  max(CASE WHEN ranked.point_type = 1 THEN ranked.point_time END) AS step_time,
  greatest(max(CASE WHEN ranked.point_type = 0 THEN ranked.preceding_steps END), ranked.step + 1)
    AS first_step,
  max(CASE WHEN ranked.point_type = 2 THEN ranked.preceding_steps END) - 1 AS last_step
FROM ranked
GROUP BY ranked.sequence_id, ranked.step
