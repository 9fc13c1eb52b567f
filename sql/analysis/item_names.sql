-- A row per item, with its label and its position in the sort order of its group's items.
-- The label defaults to the item as text.
SELECT
  items.id,
  items.group_id,
  items.item,
  coalesce(item_counts.label, CAST(items.item AS VARCHAR)) AS label,
  CAST(row_number() OVER (PARTITION BY items.group_id ORDER BY items.item) AS INT) AS sort_position
FROM items
JOIN item_counts ON item_counts.group_key = items.group_key AND item_counts.item = items.item
