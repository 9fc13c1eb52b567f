-- A row per basket item that is not held out.
SELECT basket_item_ids.*
FROM basket_item_ids
WHERE NOT EXISTS (
  SELECT 1
  FROM held_out_items
  WHERE held_out_items.basket = basket_item_ids.basket
    AND held_out_items.item = basket_item_ids.item
)
