-- One row: the number of patterns that have a proportion both in some group and in its baseline.
SELECT count(DISTINCT proportions.id) AS pattern_count
FROM proportions
WHERE proportions.trials > 0 AND proportions.baseline_trials > 0
