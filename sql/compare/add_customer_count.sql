-- The differences, with the number of the group's customers whose baskets contain the pattern.
SELECT differences.*, coalesce(customer_counts.customer_count, 0) AS customer_count
FROM differences
LEFT JOIN customer_counts
  ON customer_counts.id = differences.itemset_id AND customer_counts.group_id = differences.group_id
