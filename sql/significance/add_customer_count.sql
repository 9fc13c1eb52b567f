-- The rows whose itemset, $itemset_id, has at least $min_customers customers, with that number.
SELECT input_rows.*, customer_counts.customer_count
FROM input_rows
JOIN customer_counts ON customer_counts.id = $itemset_id
WHERE customer_counts.customer_count >= coalesce($min_customers, 1)
