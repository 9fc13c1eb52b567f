-- A row per itemset whose id is among the $id_columns of `differences`.
SELECT itemset_totals.id, 0 AS group_id, itemset_totals.itemset, itemset_totals.length
FROM itemset_totals
WHERE itemset_totals.id IN (SELECT unnest([$id_columns]) FROM differences)
