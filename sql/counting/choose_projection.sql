-- One row: the maximum number of items in a group, and whether to count by projection from level
-- 1.
-- Projection is faster unless there are so few rows that a cover is one or two rows, or the
-- baskets are too diverse to merge: the entropy of a basket far exceeds the bits needed to number
-- it.
-- Wide masks cost more, so they must merge better.
WITH shares AS (
  SELECT items.group_id, items.bit, items.row_count, groups.basket_count,
    CASE
      WHEN items.row_count < groups.basket_count
        THEN CAST(items.row_count AS DOUBLE) / groups.basket_count
    END AS p
  FROM items
  JOIN groups ON groups.id = items.group_id
),
group_statistics AS (
  SELECT
    max(shares.bit) + 1 AS mask_bits,
    sum(shares.row_count) AS row_count,
    coalesce(
      -sum(shares.p * ln(shares.p) + (1 - shares.p) * ln(1 - shares.p))
        / ln(max(shares.basket_count) + 1), 0
    ) * greatest((max(shares.bit) + 1) / 100.0, 1) AS diversity
  FROM shares
  GROUP BY shares.group_id
)
SELECT
  coalesce(max(group_statistics.mask_bits), 0) AS mask_bits,
  coalesce(
    $strategy <> 'sparse' AND max(group_statistics.mask_bits) <= $max_mask_bits AND (
      $counter = 'projection' OR $counter = 'auto'
        AND max(group_statistics.mask_bits) <= $max_projection_items
        AND avg(group_statistics.row_count) >= $min_projection_rows
        AND sum(group_statistics.diversity * group_statistics.row_count)
          <= $max_basket_diversity * sum(group_statistics.row_count)
    ),
    FALSE
  ) AS uses_projection
FROM group_statistics
