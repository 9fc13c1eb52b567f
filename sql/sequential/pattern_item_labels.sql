-- A row per item, with its label. The default label is the item as text.
SELECT items.id, items.item, coalesce(labels.value, CAST(items.item AS VARCHAR)) AS label
FROM items
LEFT JOIN labels ON labels.item = CAST(items.item AS VARCHAR)
