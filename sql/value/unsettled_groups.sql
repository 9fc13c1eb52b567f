-- A row per group that has no min_value yet, or whose min_value rose by over a tenth.
SELECT thresholds.group_id
FROM thresholds
JOIN previous ON previous.group_id = thresholds.group_id
WHERE thresholds.min_value = -1e300
  OR thresholds.min_value - previous.min_value > abs(thresholds.min_value) / 10
