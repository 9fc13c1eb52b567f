-- A lower bound of 1 per frequent itemset.
SELECT items.group_id, 1 AS size, 1 AS max_chosen
FROM frequent
JOIN items ON items.id = frequent.item
