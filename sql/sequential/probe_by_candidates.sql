-- A row per candidate and block that contains both its parent and its last item. Each candidate of
-- an occurrence probes the item index, which is the faster order when blocks have many items.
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
JOIN candidates ON candidates.parent = occurrences.id
JOIN item_index ON item_index.lookup_key = occurrences.block_id * $item_id_limit + candidates.item
