-- A row per frequent item and block, with a single integer join key. The last three columns are
-- constant unless lookahead_index.sql sets them.
SELECT
  blocks.block_id * $item_id_limit + blocks.id AS lookup_key,
  blocks.id,
  blocks.block_id,
  blocks.end_mask,
  blocks.long_sequence_id,
  blocks.count,
  TRUE AS is_item_match,
  CAST(NULL AS BIGINT) AS lookahead_block_id,
  CAST(0 AS BIGINT) AS lookahead_mask
FROM blocks
JOIN frequent ON frequent.id = blocks.id
