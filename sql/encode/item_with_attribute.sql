-- At most one row: an item of the data that has a value for the attribute.
SELECT attribute.item
FROM attribute
WHERE attribute.item IN (SELECT CAST(item_counts.item AS VARCHAR) FROM item_counts)
LIMIT 1
