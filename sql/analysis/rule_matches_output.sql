-- The result of `matches` for rules: a row per rule and basket that contains both of its sides.
SELECT $group_columns, $tid_columns, rules.antecedent, rules.consequent, $label_columns
FROM matches
JOIN rules ON rules.id = matches.id
JOIN baskets ON baskets.basket = matches.basket
JOIN groups ON groups.id = rules.group_id
