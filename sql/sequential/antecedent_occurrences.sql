-- A row per occurrence of an item that `antecedent_in` allows before a later step.
SELECT occurrences.*
FROM occurrences
WHERE occurrences.id IN (SELECT items.id FROM items WHERE items.may_be_antecedent)
