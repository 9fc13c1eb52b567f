-- A row per basket with at least two items, with the one item that is held out. A hash selects the
-- item, so that the selection depends only on $seed and the basket.
-- The item's id follows the 32 characters of its hash.
SELECT
  basket_item_ids.basket,
  CAST(substring(min(
    md5(
      CAST($seed AS VARCHAR) || '/' || CAST(baskets.tid AS VARCHAR) || '/'
      || CAST(items.item AS VARCHAR)
    ) || CAST(items.id AS VARCHAR)
  ), 33) AS INT) AS item
FROM basket_item_ids
JOIN baskets ON baskets.basket = basket_item_ids.basket
JOIN items ON items.id = basket_item_ids.item
GROUP BY basket_item_ids.basket
HAVING min(items.id) < max(items.id)
