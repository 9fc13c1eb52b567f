-- One row: a missing-value marker among the distinct items, if all other items are numbers.
-- DuckDB only.
WITH classified AS (
  SELECT names.item, regexp_full_match(CAST(names.item AS VARCHAR), $marker_pattern) AS is_marker
  FROM names
)
SELECT
  CASE
    WHEN bool_and(regexp_full_match(CAST(classified.item AS VARCHAR), '[-+]?\d+([.,]\d+)?'))
      FILTER (NOT classified.is_marker)
    THEN min(classified.item) FILTER (classified.is_marker)
  END AS marker
FROM classified
