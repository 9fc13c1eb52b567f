-- One row: whether rounding `value` to its exact type changes the values by over a millionth.
-- The totals are compared, because a difference of floats that should be 0 is often a tiny number.
SELECT
  coalesce(
    sum(abs(CAST($row_value AS DOUBLE) - $unrounded_value)) * 1e6 > sum(abs($unrounded_value)), FALSE
  ) AS is_imprecise,
  max(abs($unrounded_value)) AS max_value
FROM basket_items
