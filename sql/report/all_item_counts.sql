-- A row per group and item, with the weighted number of baskets that contain the item.
WITH distinct_items AS (
  SELECT basket_items.group_key, basket_items.item, max($row_weight) AS weight
  FROM basket_items
  WHERE basket_items.tid IS NOT NULL
  GROUP BY basket_items.group_key, basket_items.item, basket_items.tid
)
SELECT
  distinct_items.group_key, distinct_items.item, CAST(sum(distinct_items.weight) AS BIGINT) AS count
FROM distinct_items
GROUP BY distinct_items.group_key, distinct_items.item
