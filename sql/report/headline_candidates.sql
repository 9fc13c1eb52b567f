-- The significant rules with a single consequent item. Those that are productive may be cards.
SELECT rules.*
FROM rules
JOIN significant ON significant.id = rules.id
WHERE array_length(rules.consequent, 1) = 1
