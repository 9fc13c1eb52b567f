-- A row per pattern that satisfies the lengths and the item filters. With $for_rules, the pattern
-- must also have several steps.
WITH pattern_items AS (
  SELECT
    patterns.id,
    patterns.step_count,
    unnest(patterns.items) AS item,
    unnest(patterns.step_numbers) AS step_number
  FROM patterns
),
allowed AS (
  SELECT pattern_items.id
  FROM pattern_items
  JOIN items ON items.id = pattern_items.item
  GROUP BY pattern_items.id
  HAVING bool_or(items.matches_containing) AND bool_and(
    CASE WHEN pattern_items.step_number < pattern_items.step_count THEN items.may_be_antecedent
      ELSE items.may_be_consequent END
  )
)
SELECT patterns.*
FROM patterns
WHERE patterns.length BETWEEN $min_length AND coalesce($max_length, patterns.length)
  AND (patterns.step_count > 1 OR NOT $for_rules)
  AND (NOT $has_item_filter OR patterns.id IN (SELECT allowed.id FROM allowed))
