-- A row per group and item, NULL included, with its weighted number of rows.
-- Rows may repeat, so `row_count` is an upper bound on the count of the item.
SELECT
  $group AS group_key,
  CASE WHEN $is_binary_text THEN basket_items.item ELSE canonical_value(basket_items.item) END AS item,
  CASE WHEN $is_weighted THEN CAST(sum($row_weight) AS BIGINT) ELSE count(*) END AS row_count,
  CAST(NULL AS VARCHAR) AS label
FROM basket_items
WHERE basket_items.tid IS NOT NULL
GROUP BY $group_by_key, basket_items.item
