-- A row per basket size, over all groups. Sizes of $max_size and above share one row.
WITH capped AS (
  SELECT least(basket_sizes.size, $max_size) AS size, basket_sizes.basket_count FROM basket_sizes
)
SELECT capped.size, CAST(sum(capped.basket_count) AS BIGINT) AS basket_count
FROM capped
GROUP BY capped.size
ORDER BY capped.size
