-- The rows of one table of a recursion's state, with the $tag that identifies the table.
SELECT $tag AS tag, $columns FROM input_rows
