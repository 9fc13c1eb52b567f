-- The lattice, with the recounted itemsets' counts in the whole data.
SELECT
  lattice.id,
  lattice.group_id,
  lattice.itemset,
  lattice.length,
  coalesce(itemset_counts.count, lattice.count) AS count
FROM lattice
LEFT JOIN itemset_counts ON itemset_counts.id = lattice.id
