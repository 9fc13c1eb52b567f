-- One row: the statistics from which the counting plan is chosen.
--   block_pair_count, long_pair_count: the item pairs within blocks, and within long sequences.
--   lookahead_row_count: the rows that lookahead_index.sql would produce for the long sequences.
WITH block_sizes AS (
  SELECT
    count(*) AS item_count,
    sum(bit_count(blocks.end_mask)) - bit_count(bit_or(blocks.end_mask)) AS overlap_count
  FROM blocks
  GROUP BY blocks.block_id
),
long_items AS (
  SELECT
    blocks.long_sequence_id,
    max(blocks.block_index) + 1 AS block_count,
    max(blocks.count) AS weight
  FROM blocks
  WHERE blocks.long_sequence_id IS NOT NULL
  GROUP BY blocks.long_sequence_id, blocks.id
),
long_sequences AS (
  SELECT max(long_items.weight) AS weight, count(*) AS item_count
  FROM long_items
  GROUP BY long_items.long_sequence_id
)
SELECT
  CAST(coalesce(sum(block_sizes.item_count), 0) AS BIGINT) AS row_count,
  CAST(coalesce(sum(block_sizes.item_count * block_sizes.item_count), 0) AS BIGINT)
    AS block_pair_count,
  (SELECT CAST(coalesce(sum(s.item_count * s.item_count), 0) AS BIGINT) FROM long_sequences AS s)
    AS long_pair_count,
  coalesce(max(block_sizes.overlap_count) > 0, FALSE) AS has_multi_item_steps,
  (SELECT CAST(coalesce(sum(long_items.block_count), 0) AS BIGINT) FROM long_items)
    AS lookahead_row_count,
  (SELECT CAST(coalesce(sum(s.weight), 0) AS BIGINT) FROM long_sequences AS s)
    AS long_sequence_weight
FROM block_sizes
