-- A row per basket, numbered so that each group that is counted separately starts a new block of
-- 512, and no block of a cover spans two groups. The remaining groups come first, with `group_id` 0.
WITH assigned AS (
  SELECT baskets.group_key, baskets.tid, baskets.weight, coalesce(separate.id, 0) AS group_id
  FROM baskets
  LEFT JOIN group_baselines AS separate ON separate.group_key = baskets.group_key
    AND (separate.is_compared OR separate.is_baseline OR $every_group)
),
blocks AS (
  SELECT assigned.group_id, (count(*) + 511) >> 9 AS block_count
  FROM assigned
  GROUP BY assigned.group_id
),
offsets AS (
  SELECT
    blocks.group_id,
    CAST(sum(blocks.block_count) OVER (ORDER BY blocks.group_id DESC) - blocks.block_count AS BIGINT)
      AS first_block
  FROM blocks
)
SELECT
  assigned.*,
  512 * offsets.first_block - 1 + row_number() OVER (
    PARTITION BY assigned.group_id ORDER BY assigned.group_key, assigned.weight, assigned.tid
  ) AS basket
FROM assigned
JOIN offsets ON offsets.group_id = assigned.group_id
