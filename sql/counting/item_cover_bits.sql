-- A row per bit of an item's cover: the number of a basket that contains the item.
SELECT basket_item_ids.item AS id, basket_item_ids.basket AS position, basket_item_ids.weight
FROM basket_item_ids
