-- A row per basket and item as integers, with the value of its rows times the basket's weight.
-- Values are exact, and bounds are doubles. A bound is raised by more than the rounding error of
-- any sum, so that no sum of bounds is below the exact sum.
WITH totals AS (
  SELECT basket_item_values.basket, basket_item_values.item,
    basket_item_values.value,
    coalesce(CAST(basket_item_values.value AS DOUBLE), 0) AS rounded
  FROM basket_item_values
)
SELECT
  $basket AS basket,
  totals.item,
  baskets.weight,
  totals.value,
  totals.rounded + 1e-7 * abs(totals.rounded) AS bound
FROM totals
JOIN baskets ON baskets.basket = totals.basket
