-- The item counts, each with the label of the item.
SELECT item_counts.group_key, item_counts.item, item_counts.row_count, labels.value AS label
FROM item_counts
LEFT JOIN labels ON labels.item = CAST(item_counts.item AS VARCHAR)
