-- A row per basket, with its independent unit: the lowest basket number of its customer in any
-- group. A basket without a customer is its own unit, and its weight stands for that many `copies`.
SELECT
  baskets.basket,
  baskets.group_id,
  baskets.weight,
  coalesce(units.unit, baskets.basket) AS unit,
  CASE WHEN customers.customer IS NULL THEN baskets.weight ELSE 1 END AS copies
FROM baskets
LEFT JOIN customers ON customers.group_key = baskets.group_key AND customers.tid = baskets.tid
LEFT JOIN (
  SELECT customers.customer, min(baskets.basket) AS unit
  FROM customers
  JOIN baskets ON baskets.group_key = customers.group_key AND baskets.tid = customers.tid
  GROUP BY customers.customer
) AS units ON units.customer = customers.customer
