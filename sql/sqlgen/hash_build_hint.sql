-- One row per input row, with only the requested columns. The planner estimates this query at one
-- row, and so makes it the build side of a hash join. Without the hint it underestimates unnested
-- lists and prefix-class joins, and builds the hash table from their millions of rows.
-- DuckDB only.
WITH projected AS (SELECT $columns FROM input_rows)
SELECT unnest(list(projected), max_depth := 2) FROM projected
