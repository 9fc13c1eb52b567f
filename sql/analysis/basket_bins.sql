-- A row per basket, with its bin of sizes. Each size up to 8 has its own bin, and each further bin
-- is 25% wider than the previous one. Baskets of one item contain no pair and have no bin.
-- Without $uses_basket_sizes, every basket is in bin 0.
WITH sizes AS (
  SELECT contents.basket, max(contents.item) AS item, max(contents.weight) AS weight,
    count(*) AS size
  FROM contents
  GROUP BY contents.basket
)
SELECT
  sizes.basket,
  sizes.weight,
  items.group_id,
  CAST(CASE
    WHEN NOT $uses_basket_sizes THEN 0
    WHEN sizes.size <= 8 THEN sizes.size
    ELSE 9 + floor(ln(CAST(sizes.size AS DOUBLE) / 8.5) / ln(CAST(1.25 AS DOUBLE)))
  END AS INT) AS size_bin
FROM sizes
JOIN items ON items.id = sizes.item
WHERE sizes.size > 1 OR NOT $uses_basket_sizes
