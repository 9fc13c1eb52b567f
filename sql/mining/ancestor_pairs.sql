-- A row per item and ancestor of that item, as ids in ascending order.
SELECT least(a.id, b.id) AS first_item, greatest(a.id, b.id) AS item
FROM ancestry
JOIN items AS a ON a.item = ancestry.item
-- Without a match the pair is (a, a), which no itemset contains.
LEFT JOIN items AS b ON b.item = ancestry.ancestor AND b.group_id = a.group_id
