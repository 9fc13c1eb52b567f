-- A row per basket, with its number of rows and its weight.
SELECT
  $group AS group_key,
  basket_items.tid,
  CAST(count(basket_items.item) AS INT) AS size,
  CASE WHEN $is_weighted THEN max($row_weight) ELSE CAST(1 AS TINYINT) END AS weight
FROM basket_items
WHERE basket_items.tid IS NOT NULL
GROUP BY $group_by_key, basket_items.tid
