-- A row per joinable itemset and basket that contains it, from the utility lists of the parents:
-- the value of the itemset and of its last item, and those values as bounds. `partial_bound` plus
-- the bound of one more item is the bound of that extension, unless `max_bound` is lower.
WITH joinable AS (
  SELECT frequent.id, frequent.parent, frequent.item
  FROM frequent
  WHERE frequent.parent IN (
    SELECT frequent.parent FROM frequent GROUP BY frequent.parent HAVING count(*) > 1
  )
),
last_items AS (
  SELECT item_values.*
  FROM item_values
  WHERE item_values.item IN (SELECT joinable.item FROM joinable)
),
extended AS (
  SELECT joinable.id, joinable.parent, joinable.item, parent_lists.basket, parent_lists.weight,
    coalesce(last_items.value, 0) AS item_value, parent_lists.value AS parent_value,
    last_items.bound AS item_bound, parent_lists.own_bound + last_items.bound AS own_bound
  FROM utility_lists AS parent_lists
  JOIN joinable ON joinable.parent = parent_lists.id
  -- An outer join prevents a planner from joining whole baskets first.
  LEFT JOIN last_items
    ON last_items.basket = parent_lists.basket AND last_items.item = joinable.item
)
SELECT
  extended.id,
  extended.parent,
  extended.item,
  extended.basket,
  extended.weight,
  extended.item_value,
  keep_scale(extended.parent_value + extended.item_value) AS value,
  extended.item_bound,
  extended.own_bound,
  extended.own_bound + bounds.max_gain AS partial_bound,
  bounds.max_bound
FROM extended
LEFT JOIN bounds ON bounds.basket = extended.basket
WHERE coalesce(extended.item_bound, -1e300) > -1e300
-- With each prefix class together, the next level's hash tables are accessed within the CPU cache.
ORDER BY extended.parent, extended.basket
