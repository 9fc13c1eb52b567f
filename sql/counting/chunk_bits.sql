-- A row per nine-bit value and position of a set bit in that value.
WITH chunks AS (SELECT unnest(generate_series(1, 511)) AS chunk),
positions AS (SELECT chunks.chunk, unnest([0, 1, 2, 3, 4, 5, 6, 7, 8]) AS position FROM chunks)
SELECT CAST(positions.chunk AS BIGINT) AS chunk, positions.position
FROM positions
WHERE ((positions.chunk >> positions.position) & 1) = 1
