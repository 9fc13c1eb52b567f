-- At most one row: the group named $baseline_name. Without an exact match, an integer also matches
-- its float (3 and 3.0), and a date matches its timestamp at midnight.
SELECT names.id
FROM names
WHERE names.name = $baseline_name
  OR replace(replace(names.name || ', ', '.0, ', ', '), ' 00:00:00, ',
    ', ') = $baseline_name || ', '
ORDER BY names.name = $baseline_name DESC, names.id
LIMIT 1
