-- At most one row: an item that contains a line break.
-- DuckDB only.
SELECT item_counts.item FROM item_counts
WHERE contains(item_counts.item, chr(10)) ORDER BY item_counts.item LIMIT 1
