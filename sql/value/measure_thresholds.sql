-- One row: the range of the groups' min_value. It is NULL if no group has one.
SELECT min(thresholds.min_value) AS lowest, max(thresholds.min_value) AS highest
FROM thresholds
WHERE thresholds.min_value > -1e300
