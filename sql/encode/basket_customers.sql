-- A row per basket that has a customer. Rows of the basket without a customer are ignored.
-- `customer` differs from `other_customer` if the basket's rows name several customers.
SELECT
  $group AS group_key,
  basket_items.tid,
  min(basket_items.customer) AS customer,
  max(basket_items.customer) AS other_customer
FROM basket_items
WHERE basket_items.tid IS NOT NULL AND basket_items.customer IS NOT NULL
GROUP BY $group_by_key, basket_items.tid
