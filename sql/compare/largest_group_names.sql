-- A row for each of the 8 largest groups, which the error for an unknown `baseline` lists.
SELECT names.name FROM names ORDER BY names.basket_count DESC, names.name LIMIT 8
