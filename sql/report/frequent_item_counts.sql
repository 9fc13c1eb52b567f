-- A row per group and frequent item, with the item's support count.
SELECT items.group_key, items.item, lattice.count
FROM lattice
JOIN items ON items.group_id = lattice.group_id AND items.item = lattice.itemset[1]
WHERE lattice.length = 1
