-- A row per group, as in encode/groups.sql, with the resolved threshold as min_count.
SELECT groups.id, groups.group_key, groups.basket_count, groups.threshold AS min_count
FROM groups
