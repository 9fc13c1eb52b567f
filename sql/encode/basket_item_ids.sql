-- The rows whose item is in `items`, with the basket and the item as integers. Rows may repeat.
-- $basket is cast to 32 bits where it fits, which reduces spilling by a third.
SELECT $basket AS basket, items.id AS item, baskets.weight
FROM basket_items
JOIN items ON items.item = basket_items.item
  AND (NOT $is_grouped OR items.group_key = basket_items.group_key)
-- The CASE prevents a planner from joining a group's items and baskets first.
JOIN baskets
  ON baskets.tid = basket_items.tid
  AND (NOT $is_grouped
    OR baskets.group_key = CASE WHEN basket_items.tid IS NOT NULL THEN basket_items.group_key END)
