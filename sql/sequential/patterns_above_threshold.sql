-- A row per pattern that reaches its group's `min_count` after that was raised.
SELECT patterns.*
FROM patterns
JOIN groups ON groups.id = patterns.group_id
WHERE patterns.count >= groups.min_count
