-- A row per group that has too few patterns, and items that its initial threshold excluded.
SELECT groups.id FROM groups WHERE NOT groups.is_complete
