-- A row per distinct antecedent or consequent, with its items' labels in the same order.
SELECT sides.itemset, label_lists.labels FROM sides JOIN label_lists ON label_lists.id = sides.id
