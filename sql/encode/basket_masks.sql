-- A row per basket, as in encode/baskets.sql, with a mask of its items that have a bit.
-- Setting a bit twice has no effect, so rows may repeat.
SELECT
  $group AS group_key,
  basket_items.tid,
  CAST(count(basket_items.item) AS INT) AS size,
  CASE WHEN $is_weighted THEN max($row_weight) ELSE CAST(1 AS TINYINT) END AS weight,
  coalesce(bit_or(bits.bit_0), 0) AS mask_0
FROM basket_items
LEFT JOIN bits ON bits.item = basket_items.item
  AND (NOT $is_grouped OR bits.group_key = basket_items.group_key)
WHERE basket_items.tid IS NOT NULL
GROUP BY $group_by_key, basket_items.tid
