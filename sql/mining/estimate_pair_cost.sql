-- One row: the number of rows in all baskets, and the approximate number of pair occurrences.
SELECT
  coalesce(sum(CAST(baskets.size AS DOUBLE)), 0) AS row_count,
  coalesce(sum(CAST(baskets.size AS DOUBLE) * baskets.size), 0) / 2 AS pair_occurrences
FROM baskets
