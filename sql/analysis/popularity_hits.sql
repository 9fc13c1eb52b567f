-- A row per basket whose held-out item is among the $k most popular items that the basket lacks.
WITH ranked_rows AS (
  SELECT basket_item_ids.basket, popular_items.popularity_rank
  FROM basket_item_ids
  JOIN popular_items ON popular_items.id = basket_item_ids.item
),
sizes AS (
  SELECT basket_item_ids.basket, count(*) AS size
  FROM basket_item_ids
  GROUP BY basket_item_ids.basket
),
possible_hits AS (
  SELECT held_out_items.basket, held_out_items.item, popular_items.popularity_rank
  FROM held_out_items
  JOIN popular_items ON popular_items.id = held_out_items.item
  JOIN sizes ON sizes.basket = held_out_items.basket
  WHERE popular_items.popularity_rank - sizes.size <= $k
)
SELECT possible_hits.basket, possible_hits.item AS item_id
FROM possible_hits
JOIN ranked_rows ON ranked_rows.basket = possible_hits.basket
GROUP BY possible_hits.basket, possible_hits.item, possible_hits.popularity_rank
HAVING possible_hits.popularity_rank - count(DISTINCT CASE
  WHEN ranked_rows.popularity_rank < possible_hits.popularity_rank THEN ranked_rows.popularity_rank
END) <= $k
