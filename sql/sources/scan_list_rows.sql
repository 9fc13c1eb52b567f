-- One row per list element of a source whose rows contain lists.
-- `starts_row` is TRUE once per source row, so a row with an empty list still yields one row.
WITH lists AS (
  SELECT $group_key AS group_key, $tid AS tid, $more_columns, $items AS items
  FROM source
  WHERE $condition
),
spread AS (
  SELECT lists.group_key, lists.tid, $more_names,
    unnest([TRUE]) AS starts_row, unnest(lists.items) AS member
  FROM lists
)
SELECT spread.group_key, spread.tid, spread.starts_row, $more_names, $member_columns, $item AS item
FROM spread
