-- At most one row: two values that differ only in whitespace, invisible characters, variants of
-- a character or a trailing period.
-- DuckDB only.
SELECT min($text) AS first_value, max($text) AS second_value
FROM input_rows
GROUP BY regexp_replace(
  regexp_replace(translate($text, $variant_characters, $ascii_characters), '\p{Cf}|\.$', '', 'g'),
  '[\s\p{Z}]+', ' ', 'g'
)
HAVING min($text) <> max($text)
ORDER BY min($text)
LIMIT 1
