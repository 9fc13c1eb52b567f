-- A row per basket and distinct item of it.
SELECT DISTINCT basket_item_ids.basket, basket_item_ids.item, basket_item_ids.weight
FROM basket_item_ids
