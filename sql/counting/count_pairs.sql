-- COUNT. A row per pair of items that occurs, with the number of baskets that contain it.
SELECT
  occurrences.pair,
  CASE WHEN $has_weights THEN CAST(sum(occurrences.weight) AS BIGINT) ELSE count(*) END AS count
FROM occurrences
GROUP BY occurrences.pair
