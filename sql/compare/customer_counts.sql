-- A row per itemset and group in which it occurs, with its numbers of units and of customers.
SELECT
  unit_counts.id,
  unit_counts.group_id,
  count(*) AS unit_count,
  CAST(sum(unit_counts.copies) AS BIGINT) AS customer_count
FROM unit_counts
GROUP BY unit_counts.id, unit_counts.group_id
