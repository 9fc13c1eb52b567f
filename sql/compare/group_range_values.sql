-- A row per itemset and group: the value of the itemset's items in the range's baskets with the
-- itemset.
SELECT matches.id, block_groups.group_id, sum(basket_item_values.value) AS value
FROM matches
JOIN block_groups ON block_groups.block = (matches.basket >> 9)
JOIN itemset_items ON itemset_items.id = matches.id
-- Always matches. An outer join prevents a planner from joining whole baskets first.
LEFT JOIN basket_item_values
  ON basket_item_values.basket = matches.basket
  AND basket_item_values.item = itemset_items.item
  AND basket_item_values.basket
    BETWEEN CAST($first_block AS BIGINT) * 512 AND CAST($last_block AS BIGINT) * 512 + 511
GROUP BY matches.id, block_groups.group_id
