-- The rows of the baskets that are within max_basket_size.
SELECT basket_items.*
FROM basket_items
WHERE NOT EXISTS (
  SELECT 1
  FROM oversized
  WHERE oversized.group_key = basket_items.group_key AND oversized.tid = basket_items.tid
)
