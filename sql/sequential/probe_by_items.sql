-- The rows of probe_by_candidates.sql, in the opposite join order. Each item in an occurrence's
-- block probes the candidates, which is faster when blocks have few items.
SELECT
  candidates.id,
  candidates.item,
  occurrences.block_id,
  CASE WHEN candidates.starts_step OR NOT $has_multi_item_steps THEN occurrences.successor_mask
    ELSE occurrences.end_mask END & item_index.end_mask AS end_mask,
  item_index.long_sequence_id,
  item_index.count,
  item_index.lookahead_block_id,
  item_index.lookahead_mask
FROM occurrences
JOIN item_index ON item_index.block_id = occurrences.block_id
JOIN candidates
  ON CAST(candidates.parent AS BIGINT) * $item_id_limit + candidates.item
    = CAST(occurrences.id AS BIGINT) * $item_id_limit + item_index.id
