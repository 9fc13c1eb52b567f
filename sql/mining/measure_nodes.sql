-- One row: the number of itemsets among the nodes, their maximum length, and an upper bound on the
-- number of itemsets after perfect extensions are added.
SELECT
  count(CASE WHEN nodes.length > 0 THEN 1 END) AS itemset_count,
  max(nodes.length) AS length,
  CAST(coalesce(sum(power(2, least(array_length(nodes.extensions, 1), 100))), 0) AS DOUBLE)
    AS max_expanded_count
FROM nodes
