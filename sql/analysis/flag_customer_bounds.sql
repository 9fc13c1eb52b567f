-- The rules that may have $min_customers customers. `is_certain` if their count alone proves it.
SELECT rules.*, rules.count > least(a.count_bound, b.count_bound) AS is_certain
FROM rules
JOIN bounds AS a ON a.id = rules.a
JOIN bounds AS b ON b.id = rules.b
WHERE rules.count >= $min_customers
