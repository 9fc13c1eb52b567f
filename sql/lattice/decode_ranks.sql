-- The lattice, with each rank replaced by its item.
-- DuckDB only.
WITH names AS (SELECT list_in_order(ranks.name, ranks.item) AS names FROM ranks)
SELECT lattice.id, lattice.group_id, list_select(names.names, lattice.itemset) AS itemset,
  lattice.length, lattice.count
FROM lattice
CROSS JOIN names
