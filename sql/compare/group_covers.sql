-- A row per cover block. `id` packs the itemset id and the negated group id (group ids are not
-- positive), so that each group is counted separately.
SELECT
  CAST(covers.id AS BIGINT) * 2147483648 - block_groups.group_id AS id,
  covers.weight,
  covers.w0, covers.w1, covers.w2, covers.w3, covers.w4, covers.w5, covers.w6, covers.w7
FROM covers
JOIN block_groups ON block_groups.block = covers.block
