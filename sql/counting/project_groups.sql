-- The projection on each group's empty itemset: a row per distinct set of items in its baskets.
SELECT groups.id, CAST(sum(baskets.weight) AS BIGINT) AS weight, baskets.mask_0
FROM baskets
JOIN groups ON NOT $is_grouped OR groups.group_key = baskets.group_key
GROUP BY groups.id, baskets.mask_0
