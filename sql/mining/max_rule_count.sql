-- One row: the number of rules at a confidence threshold of 0, and the maximum itemset length.
SELECT
  CAST(coalesce(sum(power(2, least(lattice.length, 100)) - 2), 0) AS DOUBLE) AS max_rule_count,
  coalesce(max(lattice.length), 0) AS max_length
FROM lattice
WHERE lattice.length > 1
