-- A row per difference that is significant against all of its subpatterns, after a Bonferroni
-- correction for $difference_count differences.
WITH max_p_values AS (
  SELECT subpattern_tests.id, subpattern_tests.group_id, max(subpattern_tests.log_p) AS log_p
  FROM subpattern_tests
  GROUP BY subpattern_tests.id, subpattern_tests.group_id
)
SELECT differences.*
FROM differences
LEFT JOIN max_p_values ON max_p_values.id = differences.id
  AND max_p_values.group_id = differences.group_id
WHERE differences.length = 1
  OR max_p_values.log_p <= ln(CAST($significance_level AS DOUBLE) / greatest($difference_count, 1))
