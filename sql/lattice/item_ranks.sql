-- A row per item, with its rank as `item`, because lists of integers sort faster than lists of
-- text.
-- DuckDB only.
SELECT items.id, CAST(row_number() OVER (ORDER BY items.item, items.id) AS INT) AS item,
  items.item AS name
FROM items
