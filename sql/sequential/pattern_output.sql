-- A row per pattern, with the public result columns.
SELECT
  $group_columns,
  decoded.steps AS sequence,
  patterns.length,
  patterns.step_count AS steps,
  patterns.count,
  CAST(patterns.count AS DOUBLE) / groups.basket_count AS support,
  $label_columns
FROM patterns
JOIN groups ON groups.id = patterns.group_id
JOIN decoded ON decoded.id = patterns.id
JOIN labeled ON labeled.id = patterns.id
