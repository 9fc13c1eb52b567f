-- The rows of encode/basket_item_ids.sql for a single group, with the tid as `basket`.
SELECT basket_items.tid AS basket, items.id AS item, $row_weight AS weight
FROM basket_items
JOIN items ON items.item = basket_items.item
WHERE basket_items.tid IS NOT NULL
