-- A row per frequent pattern that a candidate extends. Only these need their occurrences stored.
SELECT frequent.id, frequent.parent, frequent.item, frequent.starts_step
FROM frequent
WHERE EXISTS (SELECT 1 FROM candidates WHERE candidates.parent = frequent.id)
