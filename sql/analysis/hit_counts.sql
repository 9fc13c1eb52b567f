-- A row per group: the number of held-out items that the rules and popularity each recommended.
SELECT
  baskets.group_key,
  count(*) AS basket_count,
  count(top_ranked.basket) AS covered_count,
  count(by_rules.basket) AS hits,
  count(by_popularity.basket) AS popularity_hits,
  count(by_rules.basket + by_popularity.basket) AS shared_hits
FROM held_out_items
JOIN baskets ON baskets.basket = held_out_items.basket
LEFT JOIN by_rules AS top_ranked
  ON top_ranked.basket = held_out_items.basket AND top_ranked.rank = 1
LEFT JOIN by_rules
  ON by_rules.basket = held_out_items.basket AND by_rules.item_id = held_out_items.item
LEFT JOIN by_popularity
  ON by_popularity.basket = held_out_items.basket AND by_popularity.item_id = held_out_items.item
GROUP BY baskets.group_key
