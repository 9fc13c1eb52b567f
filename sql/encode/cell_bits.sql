-- A row per distinct cell whose item has a bit, the most frequent first.
SELECT cells.name, cells.cell, items.bit
FROM cells
JOIN items ON items.item = cells.item
ORDER BY cells.records DESC, cells.name, cells.cell
