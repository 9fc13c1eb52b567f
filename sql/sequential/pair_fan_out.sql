-- One row: the number of frequent pairs that start with an item, averaged over item occurrences.
WITH prefix_classes AS (
  SELECT pairs.parent, count(*) AS pattern_count FROM pairs GROUP BY pairs.parent
)
SELECT sum(CAST(items.count AS DOUBLE) * prefix_classes.pattern_count) / sum(items.count) AS fan_out
FROM items
JOIN prefix_classes ON prefix_classes.parent = items.id
