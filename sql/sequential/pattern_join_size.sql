-- One row: the number of rows of join_patterns.sql, the occurrences of their parents, and the index
-- lookups that counting them would take.
WITH prefix_classes AS (
  SELECT frequent.parent, count(*) AS pattern_count FROM frequent GROUP BY frequent.parent
)
SELECT
  CAST(coalesce(sum(prefix_classes.pattern_count), 0) AS BIGINT) AS join_count,
  CAST(coalesce(sum(frequent.count), 0) AS DOUBLE) AS occurrence_count,
  CAST(coalesce(sum(CAST(frequent.count AS DOUBLE) * prefix_classes.pattern_count), 0) AS DOUBLE)
    AS lookup_count
FROM frequent
JOIN prefix_classes ON prefix_classes.parent = frequent.suffix
