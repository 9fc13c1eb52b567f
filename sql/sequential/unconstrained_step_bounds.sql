-- The rows of step_bounds.sql without gap constraints: every later step may follow a step.
WITH lengths AS (
  SELECT steps.sequence_id, max(steps.step) AS last_step FROM steps GROUP BY steps.sequence_id
),
indexes AS (SELECT lengths.*, unnest(generate_series(0, lengths.last_step)) AS step FROM lengths)
SELECT indexes.sequence_id, indexes.step, indexes.step + 1 AS first_step, indexes.last_step
FROM indexes
