-- A row per item and group that contains it, with the item's global id.
SELECT items.id, item_counts.group_key, items.item
FROM items
JOIN item_counts ON item_counts.item = items.item
