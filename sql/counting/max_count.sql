-- One row: the highest count, or 0.
SELECT coalesce(max(counts.count), 0) AS count FROM counts
