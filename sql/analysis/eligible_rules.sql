-- A row per rule that may produce recommendations. Without $min_lift, lift must exceed 1: otherwise
-- the antecedent does not increase the probability of the consequent.
SELECT rules.*
FROM rules
WHERE coalesce(coalesce(rules.lift, 0) >= $min_lift, rules.lift > 1)
