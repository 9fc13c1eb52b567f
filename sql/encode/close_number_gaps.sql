-- The baskets, renumbered consecutively after each worker numbered its own baskets from a multiple
-- of 2^33. Only one row per worker is exchanged.
WITH workers AS (
  SELECT baskets.basket >> 33 AS worker, count(*) AS size, min(baskets.basket) AS min_basket
  FROM baskets
  GROUP BY baskets.basket >> 33
),
shifts AS (
  SELECT workers.worker, workers.min_basket - coalesce(sum(earlier.size), 0) AS shift
  FROM workers
  LEFT JOIN workers AS earlier ON earlier.worker < workers.worker
  GROUP BY workers.worker, workers.min_basket
)
SELECT baskets.group_key, baskets.tid, baskets.weight, baskets.basket - shifts.shift AS basket
FROM baskets
JOIN shifts ON shifts.worker = (baskets.basket >> 33)
