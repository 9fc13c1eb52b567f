-- The rows of the baskets that contain a required item.
-- No other basket contains a result, so the count of every result is unchanged.
WITH required AS (
  SELECT basket_items.group_key, basket_items.tid
  FROM basket_items
  WHERE basket_items.item IN (SELECT item_counts.item
    FROM item_counts WHERE item_counts.is_required)
)
SELECT basket_items.*
FROM basket_items
WHERE EXISTS (
  SELECT 1
  FROM required
  WHERE required.group_key = basket_items.group_key AND required.tid = basket_items.tid
)
