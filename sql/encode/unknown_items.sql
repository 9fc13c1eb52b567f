-- A row per name in $item_names that is not `known`.
WITH names AS (SELECT unnest($item_names) AS name)
SELECT names.name
FROM names
WHERE NOT EXISTS (SELECT 1 FROM known WHERE known.name = names.name)
ORDER BY names.name
