-- A row per element of a lineage and ancestor of that element. A lineage is a row of the taxonomy
-- without its empty cells. An ancestor has the form column=value.
-- DuckDB only.
WITH lineages AS (
  SELECT list_filter(taxonomy.names, lambda name: name IS NOT NULL) AS names
  FROM taxonomy
  WHERE taxonomy.item IS NOT NULL
),
elements AS (
  SELECT lineages.names, unnest(generate_series(1, array_length(lineages.names, 1))) AS position
  FROM lineages
),
pairs AS (
  SELECT
    elements.*,
    unnest(generate_series(elements.position + 1, array_length(elements.names, 1)))
      AS ancestor_position
  FROM elements
)
SELECT DISTINCT
  pairs.names[pairs.position] AS item,
  pairs.position = 1 AS is_leaf,
  pairs.names[pairs.ancestor_position] AS ancestor
FROM pairs
