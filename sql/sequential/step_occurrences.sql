-- A row per one-step pattern and step that contains all its items, with the bounds of that step.
-- `span_step` is the last step that `max_span` allows in a pattern that starts there.
WITH matches AS (
  SELECT step_items.id, steps.sequence_id, steps.step, max(steps.weight) AS weight
  FROM step_items
  JOIN steps ON steps.item = step_items.item
  GROUP BY step_items.id, steps.sequence_id, steps.step
  HAVING count(*) = max(step_items.length)
)
SELECT matches.*, bounds.first_step, bounds.last_step, spans.last_step AS span_step
FROM matches
JOIN bounds ON bounds.sequence_id = matches.sequence_id AND bounds.step = matches.step
JOIN spans ON spans.sequence_id = matches.sequence_id AND spans.step = matches.step
