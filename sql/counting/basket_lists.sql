-- A row per basket, with its items as a list that may have duplicates, its number of rows, one of
-- its items, and a hash that ignores their order.
SELECT
  CAST(count(*) AS INT) AS size,
  max(basket_item_ids.weight) AS weight,
  max(basket_item_ids.item) AS item,
  bit_xor(item_hash(basket_item_ids.item)) AS fingerprint,
  set_agg(basket_item_ids.item) AS items
FROM basket_item_ids
GROUP BY basket_item_ids.basket
