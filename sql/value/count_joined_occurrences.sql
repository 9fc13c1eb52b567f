-- One row: the number of rows of value/joined_occurrences.sql.
WITH classes AS (
  SELECT CAST(count(*) AS DOUBLE) AS size
  FROM utility_lists
  GROUP BY utility_lists.parent, utility_lists.basket
)
SELECT coalesce(sum(classes.size * (classes.size - 1) / 2), 0) AS occurrence_count FROM classes
