-- A row per itemset, with the public columns.
SELECT
  $group_columns,
  selected.itemset,
  selected.length,
  selected.count,
  CAST(selected.count AS DOUBLE) / groups.basket_count AS support,
  $more_columns
FROM selected
JOIN groups ON groups.id = selected.group_id
