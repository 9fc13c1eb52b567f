-- One row: an upper bound on the rows of a level's utility lists.
SELECT coalesce(sum(CAST(counts.row_count AS DOUBLE)), 0) AS row_count
FROM counts
WHERE counts.id IN (SELECT frequent.id FROM frequent)
