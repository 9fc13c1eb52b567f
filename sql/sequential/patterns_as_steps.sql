-- A row per item of each pattern, as in sequence_steps.sql, so that patterns can be looked up in
-- other patterns.
WITH pattern_items AS (
  SELECT patterns.id, patterns.count, unnest(patterns.items) AS item,
    unnest(patterns.step_numbers) AS step_number
  FROM patterns
)
SELECT p.id AS sequence_id, p.item, p.count AS weight, p.step_number - 1 AS step
FROM pattern_items AS p
