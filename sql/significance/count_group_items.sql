-- A row per group, with its number of distinct items.
SELECT groups.id, count(item_counts.item) AS item_count
FROM groups
JOIN item_counts ON item_counts.group_key = groups.group_key
WHERE NOT item_counts.is_excluded
GROUP BY groups.id
