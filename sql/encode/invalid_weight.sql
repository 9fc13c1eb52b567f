-- At most one row: a basket whose rows do not have one integer weight from 0 to 1e12.
-- The upper limit keeps the sum of all weights exact.
SELECT
  CAST(basket_items.tid AS VARCHAR) AS tid,
  CASE WHEN count(basket_items.weight) = count(*) THEN min(basket_items.weight) END AS min_weight,
  max(basket_items.weight) AS max_weight
FROM basket_items
WHERE basket_items.tid IS NOT NULL
GROUP BY basket_items.group_key, basket_items.tid
HAVING count(basket_items.weight) < count(*)
  OR min(basket_items.weight) <> max(basket_items.weight)
  OR NOT max(basket_items.weight) BETWEEN 0 AND 1e12
  OR max(basket_items.weight) <> floor(max(basket_items.weight))
LIMIT 1
