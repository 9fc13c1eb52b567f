-- A row per category of the taxonomy that occurs in the data.
SELECT DISTINCT item_counts.item
FROM item_counts
WHERE item_counts.item IN (SELECT ancestry.ancestor FROM ancestry)
