-- A row per joined itemset and basket that contains it: its value there, and a bound on the value
-- that it or any superset within the length limit has there.
SELECT
  a.id AS parent,
  b.item,
  a.weight,
  keep_scale(a.value + b.item_value) AS value,
  least(a.partial_bound + b.item_bound, a.max_bound) AS bound
FROM utility_lists AS a
JOIN utility_lists AS b ON b.parent = a.parent AND b.basket = a.basket AND b.item > a.item
WHERE $in_partition
