-- A row per group, with a `min_count` of at least $min_threshold that about $max_item_count of its
-- items reach. `is_complete`: a search with more items would not change the group's result.
WITH ranked AS (
  SELECT
    items.group_id,
    items.row_count,
    row_number() OVER (PARTITION BY items.group_id ORDER BY items.row_count DESC) AS count_rank
  FROM items
)
SELECT
  groups.id,
  groups.group_key,
  groups.basket_count,
  greatest(groups.min_count, $min_threshold, coalesce(ranked.row_count, 0)) AS min_count,
  coalesce(ranked.row_count, 0) <= greatest(groups.min_count, $min_threshold) AS is_complete,
  FALSE AS is_capped
FROM groups
LEFT JOIN ranked ON ranked.group_id = groups.id AND ranked.count_rank = $max_item_count
