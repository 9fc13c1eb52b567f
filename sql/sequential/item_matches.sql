-- A row per one-item pattern and block in which it occurs, as in pattern_matches.sql.
SELECT
  item_index.id,
  item_index.id AS item,
  item_index.block_id,
  item_index.end_mask,
  item_index.long_sequence_id
FROM item_index
WHERE item_index.is_item_match
