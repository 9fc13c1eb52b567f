-- A row per basket and item as integers, with the value of its rows times the basket's weight.
SELECT baskets.basket, items.id AS item, sum(keep_scale($row_value * baskets.weight)) AS value
FROM basket_items
JOIN items ON items.item = basket_items.item
  AND (NOT $is_grouped OR items.group_key = basket_items.group_key)
-- Always matches. An outer join prevents a planner from joining a group's items and baskets first.
LEFT JOIN baskets ON baskets.tid = basket_items.tid AND baskets.group_key = basket_items.group_key
WHERE basket_items.tid IS NOT NULL
GROUP BY baskets.basket, items.id
