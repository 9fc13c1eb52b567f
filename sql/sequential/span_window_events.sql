-- A row per event and window that contains it. A window is a maximal run of steps within $max_span.
-- The windows of a sequence are laid end to end, more than $max_span apart, so a search whose
-- `max_gap` is at most $max_span finds exactly the patterns that occur within one window.
WITH linked AS (
  SELECT
    spans.*,
    lag(spans.last_step) OVER (PARTITION BY spans.sequence_id ORDER BY spans.step)
      AS previous_last_step
  FROM spans
),
window_steps AS (
  SELECT
    linked.sequence_id,
    CAST(linked.step * ceil(2 * $max_span + 1) AS DECIMAL(38, 12)) - linked.step_time AS time_shift,
    unnest(generate_series(linked.step, linked.last_step)) AS step
  FROM linked
  WHERE linked.last_step > coalesce(linked.previous_last_step, -1)
)
SELECT steps.sequence_id, steps.item, steps.weight, spans.step_time + window_steps.time_shift AS time
FROM window_steps
JOIN spans ON spans.sequence_id = window_steps.sequence_id AND spans.step = window_steps.step
JOIN steps ON steps.sequence_id = window_steps.sequence_id AND steps.step = window_steps.step
