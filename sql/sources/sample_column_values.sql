-- One row per distinct value, as text, among the first `$max_rows` values of a source column.
SELECT DISTINCT first_rows.cell
FROM (
  SELECT CAST($cell AS VARCHAR) AS cell FROM source WHERE $cell IS NOT NULL LIMIT $max_rows
) AS first_rows
LIMIT 20000
