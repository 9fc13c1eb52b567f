-- A row per item of `itemsets`, with an id that all groups share. Ids ascend with frequency.
WITH itemset_items AS (SELECT unnest(itemsets.itemset) AS item FROM itemsets)
SELECT
  CAST(row_number() OVER (ORDER BY sum(item_counts.row_count), item_counts.item) AS INT) AS id,
  0 AS group_id,
  item_counts.item
FROM item_counts
WHERE item_counts.item IN (SELECT itemset_items.item FROM itemset_items)
GROUP BY item_counts.item
