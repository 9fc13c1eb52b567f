-- One row per column of the onehot layout that has a non-boolean cell: an example, whether all
-- such cells are positive numbers, and the number of source rows in which the column is not false.
SELECT
  basket_items.onehot_column,
  coalesce(
    min(CASE WHEN NOT $is_quantity THEN basket_items.non_boolean_value END),
    min(basket_items.non_boolean_value)
  ) AS example,
  bool_and(basket_items.non_boolean_value IS NULL OR $is_quantity) AS has_only_quantities,
  CAST(sum($row_weight) AS BIGINT) AS present_count
FROM basket_items
WHERE basket_items.item IS NOT NULL
GROUP BY basket_items.onehot_column
HAVING count(basket_items.non_boolean_value) > 0
ORDER BY has_only_quantities, present_count DESC, basket_items.onehot_column
