-- A row per ranked consequent item, with the labels of its antecedent.
SELECT consequents.*, side_labels.labels AS antecedent_labels
FROM consequents
JOIN side_labels ON side_labels.itemset = consequents.antecedent
