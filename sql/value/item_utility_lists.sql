-- The rows of value/extend_utility_lists.sql for the items of level 1.
SELECT
  frequent.id,
  frequent.parent,
  frequent.item,
  item_values.basket,
  item_values.weight,
  coalesce(item_values.value, 0) AS item_value,
  coalesce(item_values.value, 0) AS value,
  item_values.bound AS item_bound,
  item_values.bound AS own_bound,
  item_values.bound + bounds.max_gain AS partial_bound,
  bounds.max_bound
FROM item_values
JOIN frequent ON frequent.id = item_values.item
LEFT JOIN bounds ON bounds.basket = item_values.basket
