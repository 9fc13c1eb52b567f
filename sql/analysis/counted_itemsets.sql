-- The itemsets, each with its count in the source.
SELECT itemsets.*, itemset_counts.count
FROM itemsets
JOIN itemset_counts ON itemset_counts.id = itemsets.id
