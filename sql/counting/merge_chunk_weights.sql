-- A row per itemset and distinct chunk of its masks. Counting does not need the rest of a mask.
SELECT
  chunks.id,
  chunks.first_bit,
  chunks.chunk,
  CAST(sum(chunks.weight) AS BIGINT) AS weight,
  CAST(0 AS BIGINT) AS mask_0
FROM chunks
GROUP BY chunks.id, chunks.first_bit, chunks.chunk
