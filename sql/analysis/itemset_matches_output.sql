-- The result of `matches` for itemsets: a row per itemset and basket that contains the itemset.
SELECT $group_columns, $tid_columns, rules.itemset, $label_columns
FROM matches
JOIN rules ON rules.id = matches.id
JOIN baskets ON baskets.basket = matches.basket
JOIN groups ON groups.id = rules.group_id
