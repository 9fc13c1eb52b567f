-- One row per source row of the long layout: a (tid, item) pair.
SELECT $group_key AS group_key, $tid AS tid, $more_columns, $item AS item
FROM source
WHERE $condition
