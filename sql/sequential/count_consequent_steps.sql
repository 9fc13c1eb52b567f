-- A row per consequent of a rule, with the number of steps that contain it, and its `group_id` in
-- step_exposure_histogram.sql.
SELECT
  patterns.id,
  CAST(patterns.group_id AS BIGINT) * 1024 + patterns.length AS group_id,
  patterns.length,
  CAST(sum(step_occurrences.weight) AS DOUBLE) AS count
FROM patterns
JOIN step_occurrences ON step_occurrences.id = patterns.id
WHERE patterns.id IN (SELECT rules.consequent FROM rules)
GROUP BY patterns.id, patterns.group_id, patterns.length
