-- A row per counted itemset whose value reaches its group's min_value.
SELECT counts.id, counts.value
FROM counts
JOIN thresholds ON thresholds.group_id = counts.group_id
WHERE CAST(counts.value AS DOUBLE) - thresholds.min_value >= 0
