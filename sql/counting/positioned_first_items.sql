-- The rows of counting/unnest_basket_lists.sql for `positions`, with the position as `basket`.
SELECT positions.position AS basket, positions.weight, basket_lists.items, positions.item
FROM positions
JOIN basket_lists ON basket_lists.basket = positions.basket
