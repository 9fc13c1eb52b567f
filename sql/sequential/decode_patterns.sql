-- A row per pattern, as a list of steps. A step is a sorted list of source items, or of labels.
WITH pattern_items AS (
  SELECT patterns.id, unnest(patterns.items) AS item, unnest(patterns.step_numbers) AS step_number
  FROM patterns
),
steps AS (
  SELECT pattern_items.id, pattern_items.step_number, $item_list AS items
  FROM pattern_items
  JOIN item_names ON item_names.id = pattern_items.item
  GROUP BY pattern_items.id, pattern_items.step_number
)
SELECT steps.id, $step_list AS steps
FROM steps
GROUP BY steps.id
