-- The tests, with the logarithm of the normal upper tail of `z`. The formula is Pollak's upper
-- bound, which is exact at 0 and within 6% everywhere.
SELECT
  tests.*,
  CASE
    WHEN tests.z <= 0 THEN 0
    ELSE -tests.z * tests.z / 2
      - ln(sqrt(pi() / 2) * (tests.z + sqrt(tests.z * tests.z + 8 / pi())))
  END AS log_p
FROM tests
