-- A row per itemset that occurs, with the number of distinct customers whose baskets contain it.
WITH distinct_units AS (SELECT DISTINCT matches.id, matches.unit, matches.copies FROM matches)
SELECT distinct_units.id, CAST(sum(distinct_units.copies) AS BIGINT) AS customer_count
FROM distinct_units
GROUP BY distinct_units.id
