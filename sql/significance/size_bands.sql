-- A row per group and size band, with its number of baskets and their mean size.
SELECT
  groups.id AS group_id,
  CAST(baskets.weight & 127 AS INT) AS band,
  CAST(sum(baskets.weight >> 7) AS DOUBLE) AS basket_count,
  CAST(sum((baskets.weight >> 7) * baskets.size) AS DOUBLE)
    / CAST(sum(baskets.weight >> 7) AS DOUBLE) AS size
FROM baskets
JOIN groups ON groups.group_key = baskets.group_key
GROUP BY groups.id, CAST(baskets.weight & 127 AS INT)
