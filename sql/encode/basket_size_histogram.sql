-- A row per group and basket size in rows, with the number of baskets of that size.
SELECT baskets.group_key, baskets.size, CAST(sum(baskets.weight) AS BIGINT) AS basket_count
FROM baskets
GROUP BY baskets.group_key, baskets.size
