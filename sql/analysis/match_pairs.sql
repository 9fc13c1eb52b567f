-- A row per pair of `rules`, `a` < `b`, and basket that contains both items. The other columns are
-- those of the row of `a`, the rarer item. $other_columns selects columns of the row of `b`.
WITH pairs AS (
  SELECT DISTINCT least(rules.a, rules.b) AS a, greatest(rules.a, rules.b) AS b FROM rules
)
SELECT pairs.a, pairs.b, a_rows.*, $other_columns
FROM pairs
JOIN basket_items AS a_rows ON a_rows.item = pairs.a
-- An outer join prevents a planner from joining all items of a basket with each other first.
LEFT JOIN basket_items AS b_rows ON b_rows.item = pairs.b AND b_rows.basket = a_rows.basket
WHERE coalesce(b_rows.item, 0) > 0
