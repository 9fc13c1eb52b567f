-- One row: the threshold, the size and the `by` columns of a group.
SELECT groups.min_count, groups.basket_count, $group_columns
FROM groups
WHERE groups.id = $group_id
