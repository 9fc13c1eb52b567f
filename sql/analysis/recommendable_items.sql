-- A row per group and item that may be recommended, with the item's popularity rank in the group.
-- `id` is the item's id in the source, or a unique negative number if the source lacks the item.
-- `rule_items.group_key` contains a group id.
SELECT
  coalesce(
    items.id, CAST(-row_number() OVER (ORDER BY rule_items.group_key, rule_items.item) AS INT)
  ) AS id,
  groups.id AS group_id,
  groups.group_key,
  rule_items.item,
  coalesce(rule_items.label, CAST(rule_items.item AS VARCHAR)) AS label,
  row_number() OVER (
    PARTITION BY rule_items.group_key ORDER BY rule_items.row_count DESC, rule_items.item
  ) AS popularity_rank
FROM rule_items
JOIN groups ON groups.id = rule_items.group_key
LEFT JOIN items ON items.group_id = rule_items.group_key AND items.item = rule_items.item
WHERE NOT rule_items.is_excluded
