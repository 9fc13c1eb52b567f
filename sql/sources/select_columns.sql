-- A row per row of a source, with only the columns that the options use.
SELECT $columns FROM source
