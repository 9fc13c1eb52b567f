-- A row per candidate and block in which it occurs, with the steps at which it can end. If the item
-- does not follow the parent within the block, the columns of lookahead_index.sql give its next block.
-- With $keeps_misses, the other probes remain with a count of 0, as a filter slows the join down.
WITH tested AS (
  SELECT
    probes.*,
    CASE WHEN $uses_lookahead THEN probes.end_mask | probes.lookahead_mask
      ELSE probes.end_mask END <> 0 AS is_match
  FROM probes
)
SELECT
  tested.id,
  tested.item,
  CASE WHEN $uses_lookahead AND tested.end_mask = 0 THEN tested.lookahead_block_id
    ELSE tested.block_id END AS block_id,
  CASE WHEN $uses_lookahead AND tested.end_mask = 0 THEN tested.lookahead_mask
    ELSE tested.end_mask END AS end_mask,
  tested.long_sequence_id,
  CASE WHEN $is_weighted THEN tested.count * CAST(tested.is_match AS INT)
    ELSE CAST(tested.is_match AS INT) END AS count
FROM tested
WHERE $keeps_misses OR tested.is_match
