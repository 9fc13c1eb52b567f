-- A row per item, ranked within its group by the number of baskets that contain it.
WITH counts AS (
  SELECT basket_item_ids.item AS id, count(DISTINCT basket_item_ids.basket) AS count
  FROM basket_item_ids
  GROUP BY basket_item_ids.item
)
SELECT
  items.id,
  items.group_key,
  row_number() OVER (PARTITION BY items.group_id ORDER BY counts.count DESC, items.item)
    AS popularity_rank
FROM items
JOIN counts ON counts.id = items.id
