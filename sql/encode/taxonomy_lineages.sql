-- A row per row of the taxonomy: its item, and a list of the item and its ancestors.
SELECT cells.names[1] AS item, cells.names FROM (SELECT $lineage AS names FROM source) AS cells
