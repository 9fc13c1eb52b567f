-- A row per set of identical baskets, with their total weight.
WITH sorted AS (SELECT basket_lists.*, list_sort(basket_lists.items) AS contents FROM basket_lists)
SELECT
  max(sorted.size) AS size,
  CAST(sum(sorted.weight) AS BIGINT) AS weight,
  max(sorted.item) AS item,
  max(sorted.fingerprint) AS fingerprint,
  sorted.contents AS items
FROM sorted
GROUP BY sorted.contents
