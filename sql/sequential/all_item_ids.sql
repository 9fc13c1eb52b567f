-- A row per item that is not excluded. An item that cannot be frequent gets a negative id.
SELECT
  coalesce(items.id, CAST(-row_number() OVER () AS INT)) AS id,
  item_counts.group_key,
  item_counts.item
FROM item_counts
LEFT JOIN items ON items.group_key = item_counts.group_key AND items.item = item_counts.item
WHERE item_counts.item IS NOT NULL AND NOT item_counts.is_excluded
