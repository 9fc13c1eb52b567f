-- A row per basket that has an item, with its number of distinct items that are not excluded.
WITH distinct_items AS (
  SELECT DISTINCT basket_items.group_key, basket_items.tid, basket_items.item
  FROM basket_items
  WHERE basket_items.tid IS NOT NULL
    AND basket_items.item IN (
      SELECT item_counts.item FROM item_counts WHERE NOT item_counts.is_excluded
    )
)
SELECT distinct_items.group_key, distinct_items.tid, count(*) AS size
FROM distinct_items
GROUP BY distinct_items.group_key, distinct_items.tid
