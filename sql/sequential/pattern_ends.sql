-- A row per pattern, sequence and step at which the pattern can end, with the range of steps that
-- may follow. Each iteration appends a whole step. Unless $has_upper_bound, the range after the
-- earliest end contains all others, so only that end is kept. Of several starts that reach one
-- end, the latest leaves the most of `max_span`.
WITH RECURSIVE ends AS (
  SELECT
    prefixes.id,
    o.sequence_id,
    max(o.weight) AS weight,
    min(o.first_step) AS first_step,
    min(o.last_step) AS last_step,
    min(o.span_step) AS span_step
  FROM prefixes
  JOIN step_occurrences AS o ON o.id = prefixes.consequent
  WHERE prefixes.antecedent IS NULL
  GROUP BY prefixes.id, o.sequence_id,
    CASE WHEN $has_upper_bound AND NOT $is_anchored THEN o.step ELSE o.sequence_id END
  UNION ALL
  SELECT
    prefixes.id,
    o.sequence_id,
    max(o.weight) AS weight,
    min(o.first_step) AS first_step,
    min(o.last_step) AS last_step,
    max(ends.span_step) AS span_step
  FROM ends
  JOIN prefixes ON prefixes.antecedent = ends.id
  JOIN step_occurrences AS o ON o.id = prefixes.consequent AND o.sequence_id = ends.sequence_id
  WHERE o.step BETWEEN ends.first_step AND least(ends.last_step, ends.span_step)
  GROUP BY prefixes.id, o.sequence_id,
    CASE WHEN $has_upper_bound THEN o.step ELSE o.sequence_id END
)
SELECT
  ends.id,
  ends.sequence_id,
  ends.weight,
  ends.first_step,
  least(ends.last_step, ends.span_step) AS last_step
FROM ends
