-- The rows of the baskets whose weight is above 0.
SELECT basket_items.* FROM basket_items WHERE basket_items.weight > 0
