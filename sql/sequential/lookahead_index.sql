-- The rows of block_item_index.sql, for searches in which only a pattern's earliest end matters.
-- In a long sequence, an item gets a row in every block up to its last, which points to the next
-- block that contains the item. One lookup then extends an occurrence over any distance.
-- Later blocks are renumbered densely, because a small key range allows a perfect hash join.
WITH long_sequences AS (
  SELECT
    item_index.long_sequence_id,
    $sequence_id_limit - 1 - max(item_index.block_id // $sequence_id_limit) + CAST(
      sum(max(item_index.block_id // $sequence_id_limit))
        OVER (ORDER BY item_index.long_sequence_id) AS BIGINT
    ) AS block_offset
  FROM item_index
  WHERE item_index.long_sequence_id IS NOT NULL
  GROUP BY item_index.long_sequence_id
),
linked AS (
  SELECT
    item_index.id,
    item_index.long_sequence_id,
    item_index.end_mask,
    item_index.count,
    long_sequences.block_offset,
    item_index.block_id // $sequence_id_limit AS item_block,
    lag(item_index.block_id // $sequence_id_limit) OVER (
      PARTITION BY item_index.long_sequence_id, item_index.id ORDER BY item_index.block_id
    ) AS previous_item_block,
    lead(item_index.block_id // $sequence_id_limit) OVER (
      PARTITION BY item_index.long_sequence_id, item_index.id ORDER BY item_index.block_id
    ) AS next_item_block,
    lead(item_index.end_mask) OVER (
      PARTITION BY item_index.long_sequence_id, item_index.id ORDER BY item_index.block_id
    ) AS next_item_mask
  FROM item_index
  JOIN long_sequences ON long_sequences.long_sequence_id = item_index.long_sequence_id
),
expanded AS (
  SELECT
    linked.*,
    unnest(generate_series(coalesce(linked.previous_item_block + 1, 0), linked.item_block))
      AS block_index
  FROM linked
),
renumbered AS (
  SELECT
    expanded.*,
    expanded.block_index = expanded.item_block AS has_item,
    CASE WHEN expanded.block_index = 0 THEN expanded.long_sequence_id
      ELSE expanded.block_offset + expanded.block_index END AS block_id
  FROM expanded
)
SELECT item_index.* FROM item_index WHERE item_index.long_sequence_id IS NULL
UNION ALL
SELECT
  renumbered.block_id * $item_id_limit + renumbered.id,
  renumbered.id,
  renumbered.block_id,
  CASE WHEN renumbered.has_item THEN renumbered.end_mask ELSE 0 END,
  CAST(NULL AS BIGINT),
  renumbered.count,
  renumbered.has_item AND renumbered.previous_item_block IS NULL,
  renumbered.block_offset
    + CASE WHEN renumbered.has_item THEN renumbered.next_item_block ELSE renumbered.item_block END,
  CASE WHEN renumbered.has_item THEN coalesce(renumbered.next_item_mask, 0)
    ELSE renumbered.end_mask END
FROM renumbered
