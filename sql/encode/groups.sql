-- A row per group (one row without `by`). A group is also the empty itemset at the root of its
-- tree.
-- min_count is the lowest count for which count / basket_count >= min_support as a division of
-- doubles. The product can be off by one, so the neighbouring counts are tested.
WITH sizes AS (
  SELECT
    baskets.group_key,
    CAST(sum(baskets.weight) AS BIGINT) AS basket_count,
    CAST(ceil(CAST(sum(baskets.weight) AS DOUBLE) * coalesce($min_support, 0)) AS BIGINT)
      AS estimate
  FROM baskets
  GROUP BY baskets.group_key
)
SELECT
  CAST(-row_number() OVER (ORDER BY sizes.group_key) AS INT) AS id,
  sizes.group_key,
  sizes.basket_count,
  greatest(
    coalesce($min_count, 1),
    CASE
      WHEN CAST(sizes.estimate - 1 AS DOUBLE) / sizes.basket_count >= $min_support
        THEN sizes.estimate - 1
      WHEN CAST(sizes.estimate AS DOUBLE) / sizes.basket_count < $min_support
        THEN sizes.estimate + 1
      ELSE sizes.estimate
    END
  ) AS min_count
FROM sizes
