-- A row per distinct item and label of a table.
SELECT DISTINCT $item AS item, $label AS label FROM input_rows WHERE $label IS NOT NULL
