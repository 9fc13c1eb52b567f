-- A row per item that occurs in a step of `step_items`.
SELECT items.id, items.group_key, items.item
FROM items
WHERE items.id IN (SELECT step_items.item FROM step_items)
