-- The rows of single_block_occurrences.sql, under gap constraints or for long sequences.
-- `successor_mask` is the union of the windows after all of a pattern's ends, split into blocks.
-- Without `max_gap`, the windows of a sequence merge into one.
WITH intervals AS (
  SELECT
    matches.id,
    windows.sequence_id,
    min(windows.first_step) AS first_step,
    max(windows.last_step) AS last_step
  FROM matches
  JOIN windows ON windows.block_id = matches.block_id AND windows.item = matches.item
  WHERE $condition AND (matches.end_mask & windows.step_bit) <> 0
  GROUP BY matches.id, windows.sequence_id, CASE WHEN $max_gap IS NOT NULL
    THEN windows.last_step END
),
blocks AS (
  SELECT
    intervals.*,
    unnest(generate_series(intervals.first_step // 63, intervals.last_step // 63)) AS block_index
  FROM intervals
),
masks AS (
  SELECT
    blocks.id,
    blocks.sequence_id + blocks.block_index * $sequence_id_limit AS block_id,
    CAST(0 AS BIGINT) AS end_mask,
    (9223372036854775807 >> CAST(greatest(62 - blocks.last_step + 63 * blocks.block_index, 0)
      AS INT))
      & -(CAST(1 AS BIGINT) << CAST(greatest(blocks.first_step - 63 * blocks.block_index, 0)
        AS INT))
      AS successor_mask
  FROM blocks
  UNION ALL
  SELECT matches.id, matches.block_id, matches.end_mask, 0 FROM matches WHERE $condition
)
SELECT
  masks.id,
  masks.block_id,
  bit_or(masks.end_mask) AS end_mask,
  bit_or(masks.successor_mask) AS successor_mask
FROM masks
GROUP BY masks.id, masks.block_id
