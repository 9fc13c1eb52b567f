-- A row per pair of items and block in which the second follows the first or, unless $starts_step,
-- shares a step with it. The id encodes both items and $starts_step.
SELECT
  (CAST(occurrences.id AS BIGINT) * $item_id_limit + item_index.id) * 2
    + CASE WHEN $starts_step THEN 1 ELSE 0 END AS id,
  item_index.long_sequence_id,
  CASE WHEN $is_weighted THEN item_index.count ELSE 1 END AS count
FROM occurrences
JOIN item_index ON item_index.block_id = occurrences.block_id
WHERE $in_partition
  AND ($includes_long_sequences OR item_index.long_sequence_id IS NULL)
  AND ($starts_step OR (occurrences.id < item_index.id AND coalesce($max_step_size, 2) > 1))
  AND (
    (
      CASE WHEN $starts_step THEN occurrences.successor_mask ELSE occurrences.end_mask END
      & item_index.end_mask
    ) <> 0
    OR ($uses_lookahead AND item_index.lookahead_block_id IS NOT NULL)
  )
