-- The rules, each with the value of the union of its sides.
SELECT rules.*, itemset_values.value
FROM rules
JOIN itemset_values ON itemset_values.id = rules.itemset_id
