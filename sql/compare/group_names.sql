-- A row per group, with its `by` values concatenated into `name`.
SELECT groups.id, groups.basket_count, $group_name AS name FROM groups
