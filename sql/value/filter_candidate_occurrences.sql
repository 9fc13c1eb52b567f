-- The occurrences of the joined itemsets that passed the prune.
SELECT occurrences.*
FROM occurrences
JOIN candidates ON candidates.parent = occurrences.parent AND candidates.item = occurrences.item
