-- A row per basket item, with weight 1: `matches` returns a basket once, regardless of its weight.
SELECT basket_item_ids.basket, basket_item_ids.item, 1 AS weight FROM basket_item_ids
