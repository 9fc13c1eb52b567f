-- A row per pair, with the value of both items and of each item in the baskets that contain both.
WITH range_values AS (
  SELECT matches.a, matches.b, matches.value AS a_value, matches.other_value AS b_value,
    coalesce(matches.value, 0) + coalesce(matches.other_value, 0) AS value
  FROM matches
)
SELECT
  range_values.a,
  range_values.b,
  $total_value AS value,
  CAST(coalesce(sum(range_values.a_value), 0) AS DOUBLE) AS a_value,
  CAST(coalesce(sum(range_values.b_value), 0) AS DOUBLE) AS b_value
FROM range_values
GROUP BY range_values.a, range_values.b
