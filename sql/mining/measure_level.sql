-- One row: the size of a level, and the number of itemsets that joining it will produce.
WITH prefix_classes AS (
  SELECT
    count(*) AS itemset_count,
    count(CASE WHEN NOT frequent.is_extension THEN 1 END) AS joinable_count,
    max(frequent.id) AS last_id,
    max(frequent.bit) AS max_bit,
    max(array_length(frequent.prefix, 1)) + 1 AS length
  FROM frequent
  GROUP BY frequent.parent
)
SELECT
  CAST(coalesce(max(classes.length), 0) AS BIGINT) AS length,
  CAST(coalesce(sum(classes.itemset_count), 0) AS BIGINT) AS itemset_count,
  CAST(coalesce(sum(classes.joinable_count * (classes.joinable_count - 1)), 0) AS BIGINT) >> 1
    AS join_count,
  coalesce(max(classes.last_id), 0) AS last_id,
  coalesce(max(classes.max_bit), 0) AS max_bit
FROM prefix_classes AS classes
