-- One row: the number of distinct customers, the number of baskets that have a customer, and the
-- tid of a basket with several customers, if there is one.
SELECT
  count(DISTINCT customers.customer) AS customer_count,
  count(*) AS basket_count,
  min(
    CASE WHEN customers.customer <> customers.other_customer THEN CAST(customers.tid AS VARCHAR) END
  ) AS conflicting_tid
FROM customers
