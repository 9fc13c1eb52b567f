-- One row if any sequence has items at two different times, and otherwise none.
SELECT 1 AS is_found
FROM basket_items
WHERE basket_items.tid IS NOT NULL AND basket_items.item IS NOT NULL
GROUP BY basket_items.group_key, basket_items.tid
HAVING min(basket_items.time) < max(basket_items.time)
LIMIT 1
