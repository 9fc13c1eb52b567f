-- A row per pair, with the number of distinct customers whose baskets contain both items.
WITH distinct_units AS (
  SELECT DISTINCT matches.a, matches.b, matches.unit, matches.copies FROM matches
)
SELECT distinct_units.a, distinct_units.b,
  CAST(sum(distinct_units.copies) AS BIGINT) AS customer_count
FROM distinct_units
GROUP BY distinct_units.a, distinct_units.b
