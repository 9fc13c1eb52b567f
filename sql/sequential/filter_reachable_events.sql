-- A row per event whose item `antecedent_in` allows, or that follows such an event within the gap.
-- Within one time, the other items sort first, so they see only the antecedents of earlier times.
WITH steps AS (
  SELECT events.*, 0 AS step, items.may_be_antecedent
  FROM events
  JOIN items ON items.id = events.item
),
linked AS (
  SELECT
    steps.*,
    $step_time - max(CASE WHEN steps.may_be_antecedent THEN $step_time END)
      OVER (PARTITION BY steps.sequence_id ORDER BY steps.time, steps.may_be_antecedent) AS gap
  FROM steps
)
SELECT linked.sequence_id, linked.item, linked.weight, linked.time
FROM linked
WHERE linked.gap <= coalesce($max_gap, linked.gap)
