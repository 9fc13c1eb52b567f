-- The lists of the baskets that are not long.
SELECT basket_lists.*
FROM basket_lists
WHERE NOT EXISTS (SELECT 1 FROM long_baskets WHERE long_baskets.basket = basket_lists.basket)
