-- The thresholds, each raised to the value of its group's $top_value-th itemset.
WITH positions AS (
  SELECT ranked.group_id, ranked.value,
    row_number() OVER (PARTITION BY ranked.group_id ORDER BY ranked.value DESC) AS position
  FROM ranked
)
SELECT
  thresholds.group_id,
  thresholds.min_count,
  greatest(thresholds.min_value, coalesce(positions.value, -1e300)) AS min_value
FROM thresholds
LEFT JOIN positions ON positions.group_id = thresholds.group_id AND positions.position = $top_value
