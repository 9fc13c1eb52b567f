-- The rows of counting/remainders.sql, found by looking up the set bits instead of testing all
-- bits.
SELECT extensions.id, chunks.weight, chunks.mask_0 & extensions.later_0 AS mask_0
FROM chunks
-- Outer joins prevent a planner from joining a parent's chunks and extensions first.
LEFT JOIN chunk_bits ON chunk_bits.chunk = chunks.chunk
LEFT JOIN extensions
  ON extensions.parent = chunks.id AND extensions.bit = chunks.first_bit + chunk_bits.position
