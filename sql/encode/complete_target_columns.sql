-- A row per column in which every record has an item of the form target=value.
SELECT cells.name
FROM cells
GROUP BY cells.name
HAVING bool_and(coalesce(starts_with(lower(cells.item), lower($target) || '='), FALSE))
