-- A row per numbered basket, with the `weight` that significance/classify_baskets.sql gives band 0.
SELECT baskets.group_key, baskets.tid, baskets.basket, CAST(baskets.weight AS BIGINT) * 128 AS weight
FROM baskets
