-- A row per basket with more distinct items than max_basket_size.
SELECT basket_items.group_key, basket_items.tid
FROM basket_items
WHERE $max_basket_size IS NOT NULL AND basket_items.tid IS NOT NULL
GROUP BY basket_items.group_key, basket_items.tid
HAVING count(DISTINCT basket_items.item) > $max_basket_size
