-- A row per basket and distinct item of it, with the basket's independent unit.
SELECT DISTINCT basket_item_ids.basket, basket_item_ids.item, units.unit, units.weight, units.copies
FROM basket_item_ids
JOIN units ON units.basket = basket_item_ids.basket
