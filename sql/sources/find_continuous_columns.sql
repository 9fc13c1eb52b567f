-- One row per column of the table layout with more than $max_values items of the form column=number.
-- DuckDB only.
WITH cells AS (
  SELECT DISTINCT
    regexp_extract(item_counts.item, '^(.*)=[-+]?[0-9.,]+([eE][-+]?[0-9]+)?$', 1) AS name,
    item_counts.item
  FROM item_counts
)
SELECT cells.name, count(*) AS item_count
FROM cells
WHERE cells.name <> ''
GROUP BY cells.name
HAVING count(*) > $max_values
ORDER BY cells.name
