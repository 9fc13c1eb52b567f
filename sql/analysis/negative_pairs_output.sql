-- The result of `negative_pairs`: a row per pair, with `item` sorting before `other`.
WITH rules AS (
  SELECT
    pairs.*,
    CASE WHEN a.sort_position < b.sort_position THEN pairs.a ELSE pairs.b END AS first_id,
    CASE WHEN a.sort_position < b.sort_position THEN pairs.b ELSE pairs.a END AS second_id
  FROM pairs
  JOIN names AS a ON a.id = pairs.a
  JOIN names AS b ON b.id = pairs.b
)
SELECT
  $group_columns,
  a.item,
  $item_label,
  b.item AS other,
  $other_label,
  rules.pair_count AS count,
  rules.expected,
  rules.pair_count / rules.expected AS ratio,
  $p_value AS p_value
FROM rules
JOIN names AS a ON a.id = rules.first_id
JOIN names AS b ON b.id = rules.second_id
JOIN groups ON groups.id = a.group_id
