-- One row per item of a source whose rows contain lists of steps, where a step is a list of items.
-- `time` is the step's position. `starts_row` is TRUE once per source row, even for an empty list.
WITH lists AS (
  SELECT $group_key AS group_key, $tid AS tid, $more_columns, $items AS steps
  FROM source
  WHERE $condition
),
step_rows AS (
  SELECT lists.group_key, lists.tid, $more_names,
    unnest([TRUE]) AS starts_row,
    unnest(lists.steps) AS items,
    unnest(generate_series(1, array_length(lists.steps))) AS step_position
  FROM lists
),
spread AS (
  SELECT step_rows.group_key, step_rows.tid, $more_names, step_rows.step_position,
    unnest([step_rows.starts_row]) AS starts_row,
    unnest(step_rows.items) AS member
  FROM step_rows
)
SELECT spread.group_key, spread.tid, spread.starts_row, $more_names, $member_columns, $item AS item,
  coalesce(spread.step_position, 1) AS time
FROM spread
