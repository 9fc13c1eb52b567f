-- A row per itemset, chunk and distinct mask up to the end of that chunk, which determines the
-- remainders of the chunk's bits. Merging here reads half as many rows as merging the remainders.
SELECT
  chunks.id,
  chunks.first_bit,
  chunks.chunk,
  CAST(sum(chunks.weight) AS BIGINT) AS weight,
  chunks.mask_0 & chunks.up_to_0 AS mask_0
FROM chunks
GROUP BY chunks.id, chunks.first_bit, chunks.chunk, chunks.mask_0 & chunks.up_to_0
