-- The rows, with `item` cast to text.
-- DuckDB only.
SELECT input_rows.* REPLACE (CAST(input_rows.item AS VARCHAR) AS item) FROM input_rows
