-- One row per non-empty text column in $names: its number of distinct values; for each type
-- parser, the number of values that it accepts and one value that it rejects; whether at least
-- half of the values resemble numbers or dates; and whether they have several time zones.
-- DuckDB only.
WITH raw_cells AS (
  SELECT unnest([$names]) AS name, unnest([$cells]) AS cell FROM source
),
cell_counts AS (
  SELECT raw_cells.name, raw_cells.cell, count(*) AS row_count
  FROM raw_cells
  GROUP BY raw_cells.name, raw_cells.cell
),
cells AS (SELECT cell_counts.name, $normalized_cell AS cell, cell_counts.row_count FROM cell_counts)
SELECT
  cells.name,
  count(*) AS value_count,
  [$parsed_counts] AS parsed_counts,
  [$invalid_values] AS invalid_values,
  greatest(
    avg(CAST($resembles_number AS INT)),
    sum(cells.row_count * CAST($resembles_number AS INT)) / sum(cells.row_count)
  ) >= 0.5 AS resembles_numbers,
  greatest(
    avg(CAST($resembles_date AS INT)),
    sum(cells.row_count * CAST($resembles_date AS INT)) / sum(cells.row_count)
  ) >= 0.5 AS resembles_dates,
  bool_and(regexp_full_match(cells.cell, '\d+'))
    AND min(length(cells.cell)) = max(length(cells.cell)) AS is_fixed_width_code,
  count(DISTINCT regexp_extract(cells.cell, $zone_pattern, 1)) > 1 AS has_mixed_zones,
  min(cells.cell) AS example
FROM cells
WHERE cells.cell IS NOT NULL
GROUP BY cells.name
