-- A row per item that has a value in the column that `across` or `within` names.
SELECT items.id, attribute.value AS category
FROM items
JOIN attribute ON attribute.item = CAST(items.item AS VARCHAR)
