-- A lower bound of 1 per confident rule.
SELECT lattice.group_id, 1 AS size, 1 AS max_chosen
FROM splits
JOIN lattice ON lattice.id = splits.itemset_id
