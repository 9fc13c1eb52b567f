-- A row per item, with its rate. Its group's size bands are merged into $words ranges, and each
-- range has two columns: the number of its baskets that contain the item, and their mean size.
WITH ranges AS (
  SELECT bands.*,
    ntile($words) OVER (PARTITION BY bands.group_id ORDER BY bands.band) - 1 AS range_index
  FROM bands
)
SELECT
  rates.id,
  rates.rate,
  CAST(sum(CASE WHEN ranges.range_index = $word THEN band_counts.count ELSE 0 END) AS DOUBLE)
    AS count_0,
  sum(CASE WHEN ranges.range_index = $word THEN band_counts.count * ranges.size ELSE 0 END)
    / greatest(1, sum(CASE WHEN ranges.range_index = $word THEN band_counts.count ELSE 0 END))
    AS size_0
FROM rates
JOIN band_counts ON band_counts.id = rates.id
-- Always matches. An outer join prevents a planner from joining all groups by band first.
LEFT JOIN ranges ON ranges.group_id = rates.group_id AND ranges.band = band_counts.band
GROUP BY rates.id, rates.rate
