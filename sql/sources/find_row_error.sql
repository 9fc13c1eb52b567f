-- At most one row: the error message of a source row that failed a row check.
SELECT basket_items.row_error FROM basket_items WHERE basket_items.row_error IS NOT NULL LIMIT 1
