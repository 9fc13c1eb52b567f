-- A row for each of a basket's $max_search_length highest item values, at least 0, by `position`.
-- Whether an itemset is closed depends on supersets whose added item may have a negative value, so
-- position 0 then offsets the basket's lowest value.
WITH ranked AS (
  SELECT item_values.basket, item_values.bound,
    row_number() OVER (PARTITION BY item_values.basket ORDER BY item_values.bound DESC) AS position
  FROM item_values
)
SELECT ranked.basket, ranked.position, greatest(ranked.bound, 0) AS bound
FROM ranked
WHERE ranked.position <= $max_search_length
UNION ALL
SELECT item_values.basket, 0, -min(item_values.bound)
FROM item_values
WHERE $kind = 'closed' AND item_values.bound < 0
GROUP BY item_values.basket
