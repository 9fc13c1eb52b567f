-- A row per pattern that is the antecedent or the consequent of a rule.
SELECT patterns.*
FROM patterns
WHERE patterns.id IN (SELECT rules.antecedent FROM rules UNION SELECT r.consequent FROM rules AS r)
