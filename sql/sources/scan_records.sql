-- One row per source row of the onehot or table layout.
-- A cell that yields no item is NULL.
SELECT $group_key AS group_key, $tid AS tid, $more_columns, $cells
FROM source
WHERE $condition
