-- A row per item and block. A block is 63 consecutive steps of a sequence, and `end_mask` has a bit
-- for each step that contains the item. A long sequence has several blocks but must be counted
-- once, so its rows have a `long_sequence_id`.
WITH masks AS (
  SELECT
    steps.sequence_id,
    steps.step // 63 AS block_index,
    steps.item,
    max(steps.weight) AS weight,
    bit_or(CAST(1 AS BIGINT) << CAST(steps.step % 63 AS INT)) AS end_mask
  FROM steps
  GROUP BY steps.sequence_id, steps.step // 63, steps.item
),
long_sequences AS (SELECT DISTINCT masks.sequence_id FROM masks WHERE masks.block_index = 1)
SELECT
  masks.item AS id,
  masks.sequence_id + masks.block_index * CAST($sequence_id_limit AS BIGINT) AS block_id,
  masks.block_index,
  masks.end_mask,
  long_sequences.sequence_id AS long_sequence_id,
  masks.weight AS count
FROM masks
LEFT JOIN long_sequences ON long_sequences.sequence_id = masks.sequence_id
