-- A row per item that has at least $min_customers customers. Fewer customers than that have at most
-- `count_bound` baskets with the item.
SELECT
  unit_counts.item AS id,
  max(unit_counts.count / unit_counts.copies) * ($min_customers - 1) AS count_bound
FROM unit_counts
GROUP BY unit_counts.item
HAVING sum(unit_counts.copies) >= $min_customers
