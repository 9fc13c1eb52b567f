-- The selected itemsets, with their labels.
SELECT selected.*, label_lists.labels AS itemset_labels
FROM selected
JOIN label_lists ON label_lists.id = selected.id
