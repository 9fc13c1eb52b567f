-- A row per itemset, with its bit and the mask of the items that can still follow it: the later
-- extensions of its parent, which have the lower bits.
SELECT
  bits.id,
  bits.parent,
  bits.bit,
  bits.bit_0,
  CASE WHEN bits.bit // 63 < $word THEN 0 ELSE bits.bit_0 - 1 END AS later_0 -- -1: all bits
FROM bits
