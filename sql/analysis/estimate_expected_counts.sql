-- The rules, with an estimate of their expected count from the merged size bands. Single precision
-- removes the rounding differences between items of equal count, so that their rules tie.
SELECT
  rules.*,
  CAST(CAST(sum_words(a.count_0 * (1 - exp(-least(b.rate * a.size_0, 200)))) AS REAL) AS DOUBLE)
    AS expected_count
FROM rules
JOIN vectors AS a ON a.id = rules.a
JOIN vectors AS b ON b.id = rules.b
