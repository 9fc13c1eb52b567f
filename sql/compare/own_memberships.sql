-- A row per group, as the only member of a searched group. The columns are those of
-- pooled_groups.sql.
SELECT groups.group_key, groups.basket_count, groups.id, groups.min_count FROM groups
