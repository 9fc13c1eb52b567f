-- A row per group, with the value that an itemset must reach. Every value exceeds -1e300.
SELECT groups.id AS group_id, groups.min_count, coalesce($min_value, -1e300) AS min_value
FROM groups
