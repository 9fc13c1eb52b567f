-- The result of `recommend`: a row per basket and recommended item. The rule's columns are NULL for
-- an item that `fill` added.
SELECT
  $group_columns,
  $tid_columns,
  CAST(recommendations.rank AS BIGINT) AS rank,
  items.item,
  $item_label,
  consequents.confidence,
  consequents.lift,
  $measure_column,
  consequents.antecedent,
  $antecedent_labels
FROM recommendations
JOIN baskets ON baskets.basket = recommendations.basket
JOIN groups ON groups.group_key = baskets.group_key
JOIN items ON items.id = recommendations.item_id
LEFT JOIN consequents ON consequents.priority = recommendations.priority
