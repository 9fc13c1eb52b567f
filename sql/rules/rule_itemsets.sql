-- A row per itemset that is the union of the two sides of a rule.
SELECT lattice.* FROM lattice WHERE lattice.id IN (SELECT splits.itemset_id FROM splits)
