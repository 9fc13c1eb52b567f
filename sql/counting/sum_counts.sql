-- A row per id, with the sum of its counts.
SELECT counts.id, CAST(sum(counts.count) AS BIGINT) AS count FROM counts GROUP BY counts.id
