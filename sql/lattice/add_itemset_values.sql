-- The selected itemsets, with their values.
SELECT selected.*, itemset_values.value
FROM selected
JOIN itemset_values ON itemset_values.id = selected.id
