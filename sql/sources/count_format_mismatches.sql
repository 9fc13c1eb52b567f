-- One row per candidate date format: the number of cells of a text column that do not match it,
-- with and without the missing-value markers.
-- DuckDB only.
WITH cells AS (
  SELECT DISTINCT $cell AS cell FROM source
),
results AS (
  SELECT cells.cell, unnest($formats) AS date_format, unnest([$parsed_values]) AS parsed_value
  FROM cells
  WHERE cells.cell IS NOT NULL
)
SELECT
  results.date_format,
  count(*) - count(results.parsed_value) AS mismatch_count,
  count(*) FILTER (
    results.parsed_value IS NULL AND NOT regexp_full_match(results.cell, $missing_value_pattern)
  ) AS invalid_count
FROM results
GROUP BY results.date_format
ORDER BY list_position($formats, results.date_format)
