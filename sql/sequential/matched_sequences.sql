-- A row per target pattern and sequence that contains it.
SELECT DISTINCT ends.id, ends.sequence_id
FROM ends
WHERE ends.id IN (SELECT targets.id FROM targets)
