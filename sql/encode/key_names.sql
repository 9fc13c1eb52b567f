-- A row per distinct value of a key column, as text.
SELECT $subject AS subject, CAST($key_column AS VARCHAR) AS name FROM keyed GROUP BY $key_column
