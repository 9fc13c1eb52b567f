-- A row per distinct item.
SELECT DISTINCT basket_items.item FROM basket_items
