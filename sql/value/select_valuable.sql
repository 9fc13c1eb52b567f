-- The selected itemsets that reach min_value.
SELECT selected.* FROM selected WHERE selected.id IN (SELECT valuable.id FROM valuable)
