-- A row per item in the list of a basket, with that list.
SELECT basket_lists.basket, basket_lists.weight, basket_lists.items,
  unnest(basket_lists.items) AS item
FROM basket_lists
