-- At most one row: two values that differ only in letter case, and the number of such sets.
SELECT min($text) AS first_value, max($text) AS second_value, count(*) OVER () AS set_count
FROM input_rows
GROUP BY lower($text)
HAVING min($text) <> max($text)
ORDER BY first_value
LIMIT 1
