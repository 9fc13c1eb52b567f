-- A row per basket, numbered from 0. The number is the basket's bit in a cover.
-- Baskets of one group and weight are consecutive, so their covers have few rows.
SELECT
  baskets.group_key,
  baskets.tid,
  baskets.weight,
  number_in_order(baskets.group_key, baskets.weight, baskets.tid) AS basket
FROM baskets
