-- A row per item that is in a basket with a size bin; `row_count` counts those baskets.
-- A pair's expected count is at most the product of its items' norms (Cauchy-Schwarz). The norms
-- include a margin for rounding errors. Only items with the same `category` are paired.
WITH sums AS (
  SELECT
    profiles.item AS id,
    CAST(sum(profiles.count) AS BIGINT) AS row_count,
    sqrt(sum(profiles.count * profiles.support)) * 1.000001e0 AS norm
  FROM profiles
  GROUP BY profiles.item
)
SELECT
  items.id, items.group_id, items.group_key, items.item, sums.row_count, sums.norm, '' AS category
FROM items
JOIN sums ON sums.id = items.id
