-- The itemsets of a level whose bound reaches their group's raised min_value.
SELECT frequent.*
FROM frequent
JOIN counts ON counts.id = frequent.id
JOIN thresholds ON thresholds.group_id = counts.group_id
WHERE counts.bound - thresholds.min_value >= 0
