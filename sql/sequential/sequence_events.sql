-- A row per event whose item may be frequent, with integer ids for its sequence and item.
SELECT
  CAST(baskets.basket AS BIGINT) AS sequence_id,
  items.id AS item,
  baskets.weight,
  basket_items.time
FROM basket_items
JOIN items
  ON items.item = basket_items.item
    AND (NOT $is_grouped OR items.group_key = basket_items.group_key)
-- The CASE keeps the planner from joining `items` to `baskets` first, on the group alone.
JOIN baskets
  ON baskets.tid = basket_items.tid
  AND (
    NOT $is_grouped
    OR baskets.group_key = CASE WHEN basket_items.tid IS NOT NULL THEN basket_items.group_key END
  )
