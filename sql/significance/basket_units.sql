-- A row per basket, with its independent unit: the lowest basket number of its customer.
-- A basket without a customer is its own unit, and its weight stands for that many `copies`.
WITH owned AS (
  SELECT baskets.group_key, baskets.basket, baskets.weight, customers.customer
  FROM baskets
  LEFT JOIN customers ON customers.group_key = baskets.group_key AND customers.tid = baskets.tid
),
units AS (
  SELECT owned.group_key, owned.customer, min(owned.basket) AS unit
  FROM owned
  WHERE owned.customer IS NOT NULL
  GROUP BY owned.group_key, owned.customer
)
SELECT
  owned.basket,
  coalesce(units.unit, owned.basket) AS unit,
  CAST(owned.weight & 127 AS INT) AS band,
  owned.weight >> 7 AS weight,
  CASE WHEN units.unit IS NULL THEN owned.weight >> 7 ELSE 1 END AS copies
FROM owned
LEFT JOIN units ON units.group_key = owned.group_key AND units.customer = owned.customer
