-- The rows of value/joined_occurrences.sql for the single items. Their parent is their group.
SELECT
  items.group_id AS parent,
  item_values.item,
  item_values.weight,
  coalesce(item_values.value, 0) AS value,
  least(item_values.bound + bounds.max_gain, bounds.max_bound) AS bound
FROM item_values
JOIN items ON items.id = item_values.item
LEFT JOIN bounds ON bounds.basket = item_values.basket
