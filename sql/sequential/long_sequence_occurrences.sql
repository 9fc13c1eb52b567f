-- A row per occurrence in a sequence of several blocks.
SELECT occurrences.*
FROM occurrences
WHERE occurrences.block_id IN (
  SELECT item_index.block_id FROM item_index WHERE item_index.long_sequence_id IS NOT NULL
)
