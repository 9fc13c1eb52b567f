-- Level 1. A row per frequent item, with the columns of mining/filter_frequent.sql.
-- The parent of an item is the empty itemset of its group.
SELECT
  items.id,
  items.group_id AS parent,
  CAST(empty_list() AS INT[]) AS prefix,
  items.id AS item,
  items.bit,
  item_hash(items.id) AS fingerprint,
  counts.count,
  groups.basket_count AS parent_count,
  groups.min_count,
  $uses_extensions AND counts.count = groups.basket_count AND $max_search_length > 1 AS is_extension
FROM items
JOIN counts ON counts.id = items.id
JOIN groups ON groups.id = items.group_id
WHERE counts.count >= groups.min_count
