-- A row per basket item and searched group that contains the basket; see regroup_baskets.sql.
SELECT baskets.group_key, baskets.tid, basket_items.item, baskets.weight
FROM basket_items
JOIN baskets
  ON baskets.source_tid = basket_items.tid AND baskets.source_group_key = basket_items.group_key
