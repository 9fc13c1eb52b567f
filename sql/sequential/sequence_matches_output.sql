-- The result of `matches` for sequences: a row per pattern and sequence that contains it.
-- The columns of items come from the whole pattern `p`, or from the sides `a` and `c` of a rule.
SELECT $group_columns, $tid_columns, $first_column AS $first_name, $other_columns
FROM matches
JOIN patterns ON patterns.id = matches.id
JOIN baskets ON baskets.basket = matches.sequence_id
JOIN groups ON groups.id = patterns.group_id
JOIN decoded AS p ON p.id = patterns.id
JOIN labeled AS p_labels ON p_labels.id = patterns.id
JOIN decoded AS c ON c.id = patterns.consequent
JOIN labeled AS c_labels ON c_labels.id = patterns.consequent
LEFT JOIN decoded AS a ON a.id = patterns.antecedent
LEFT JOIN labeled AS a_labels ON a_labels.id = patterns.antecedent
