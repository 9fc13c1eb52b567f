-- A row for each of the most frequent items, as text, to suggest for a misspelled item name.
SELECT CAST(item_counts.item AS VARCHAR) AS name
FROM item_counts
WHERE item_counts.item IS NOT NULL
GROUP BY item_counts.item
ORDER BY sum(item_counts.row_count) DESC, item_counts.item
LIMIT 5000
