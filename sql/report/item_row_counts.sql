-- A row per item and role, with the number of result rows before the row limit.
SELECT row_items.item, row_items.role, count(DISTINCT row_items.id) AS row_count
FROM row_items
GROUP BY row_items.item, row_items.role
