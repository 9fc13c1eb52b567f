-- One row per column in $names that is empty on all but the first row of every basket.
-- `has_gaps`: some basket has a value on its first row, and further rows to copy it to.
WITH numbered_rows AS (
  SELECT $tid AS tid, row_id() AS row_index, [$has_values] AS has_values FROM source LIMIT $max_rows
),
cells AS (
  SELECT numbered_rows.tid, numbered_rows.row_index,
    unnest([$names]) AS name, unnest(numbered_rows.has_values) AS has_value
  FROM numbered_rows
  WHERE numbered_rows.tid IS NOT NULL
),
per_basket AS (
  SELECT
    cells.name,
    min(cells.row_index) AS first_row,
    max(cells.row_index) AS last_row,
    max(CASE WHEN cells.has_value THEN cells.row_index END) AS last_value_row
  FROM cells
  GROUP BY cells.name, cells.tid
)
SELECT per_basket.name, bool_or(per_basket.last_value_row < per_basket.last_row) AS has_gaps
FROM per_basket
GROUP BY per_basket.name
HAVING NOT coalesce(bool_or(per_basket.last_value_row > per_basket.first_row), FALSE)
