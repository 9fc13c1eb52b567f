-- The rules whose pair has at least $min_customers customers. $count_column may add that number.
SELECT rules.*, $count_column
FROM rules
JOIN counts ON counts.a = least(rules.a, rules.b) AND counts.b = greatest(rules.a, rules.b)
WHERE counts.customer_count >= $min_customers
