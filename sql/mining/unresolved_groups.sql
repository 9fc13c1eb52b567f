-- The groups that have no threshold yet.
SELECT groups.id FROM groups WHERE groups.threshold IS NULL
