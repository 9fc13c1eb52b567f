-- A row per length, with its number of frequent itemsets.
SELECT lattice.length, count(*) AS itemset_count
FROM lattice
WHERE lattice.length > 0
GROUP BY lattice.length
