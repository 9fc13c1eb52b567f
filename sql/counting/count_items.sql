-- A row per item, with the number of listed baskets that contain it.
SELECT
  list_items.item AS id,
  CASE WHEN $has_weights THEN CAST(sum(list_items.weight) AS BIGINT) ELSE count(*) END AS count
FROM list_items
GROUP BY list_items.item
