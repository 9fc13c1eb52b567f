-- The rows of counting/item_cover_bits.sql for the long baskets.
SELECT unnest(basket_lists.items) AS id, long_baskets.position, long_baskets.weight
FROM basket_lists
JOIN long_baskets ON long_baskets.basket = basket_lists.basket
