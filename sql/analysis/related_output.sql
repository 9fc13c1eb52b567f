-- The result of `related`: a row per item and related item.
SELECT
  $group_columns,
  a.item,
  $item_label,
  CAST(rules.rank AS BIGINT) AS rank,
  b.item AS related,
  $related_label,
  rules.count,
  CAST(rules.count AS DOUBLE) / rules.antecedent_count AS confidence,
  rules.lift,
  $measure_column,
  $more_columns
FROM rules
JOIN names AS a ON a.id = rules.a
JOIN names AS b ON b.id = rules.b
JOIN groups ON groups.id = a.group_id
