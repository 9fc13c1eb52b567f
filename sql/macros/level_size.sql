-- One row: that of mining/measure_level.sql, with the itemsets of the previous levels and whether
-- another level follows.
SELECT
  size.length,
  size.join_count,
  size.last_id,
  CAST($earlier_count AS BIGINT) AS earlier_count,
  CAST(size.itemset_count + $earlier_count AS BIGINT) AS total_count,
  size.join_count > 0 AND size.length < $max_search_length AS has_next
FROM size
