-- A row per basket item that has a time, with the time converted to a sortable type.
SELECT basket_items.group_key, basket_items.tid, basket_items.item, $extra_columns, $time AS time
FROM basket_items
WHERE $has_time
