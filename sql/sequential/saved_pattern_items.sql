-- A row per item of each saved pattern, as text. `item` is NULL if $steps is not a list of steps,
-- or has an empty step. `is_duplicate`: an earlier row has the same pattern in the same group.
-- DuckDB only.
WITH parsed AS (SELECT $key_columns, $steps AS apriori_steps FROM source),
numbered AS (
  SELECT
    parsed.*,
    row_number() OVER () AS pattern_number,
    row_number() OVER (PARTITION BY parsed) > 1 AS is_duplicate
  FROM parsed
),
steps AS (
  SELECT
    numbered.* EXCLUDE (apriori_steps),
    unnest([1]) AS apriori_padding,
    unnest(numbered.apriori_steps) AS apriori_items,
    unnest(generate_series(1, len(numbered.apriori_steps))) AS step_number
  FROM numbered
)
SELECT
  steps.* EXCLUDE (apriori_items, apriori_padding),
  unnest(CASE WHEN len(steps.apriori_items) > 0 THEN steps.apriori_items ELSE [NULL] END) AS item
FROM steps
