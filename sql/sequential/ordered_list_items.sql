-- A row per item of a source whose rows contain ordered lists. `time` is the item's position in its
-- list. `starts_row` is true once per source row, so an empty list also produces a row.
WITH lists AS (
  SELECT $group_key AS group_key, $tid AS tid, $more_columns, $items AS items
  FROM source
  WHERE $condition
),
spread AS (
  SELECT lists.group_key, lists.tid, $more_names,
    unnest([TRUE]) AS starts_row,
    unnest(lists.items) AS member,
    unnest(generate_series(1, array_length(lists.items))) AS list_position
  FROM lists
)
SELECT spread.group_key, spread.tid, spread.starts_row, $more_names, $member_columns, $item AS item,
  coalesce(spread.list_position, 1) AS time
FROM spread
