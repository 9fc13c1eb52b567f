-- A row per block of 512 baskets, with the group of those baskets.
SELECT DISTINCT CAST(baskets.basket >> 9 AS INT) AS block, baskets.group_id FROM baskets
