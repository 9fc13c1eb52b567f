-- One row per distinct cell, with its item, in the shape of `basket_items`.
-- `records` is the number of source rows that contain the cell.
WITH spread AS (SELECT cells.*, row(cells.name, cells.cell) AS member FROM cells)
SELECT
  spread.group_key,
  0 AS tid,
  spread.name,
  spread.cell,
  spread.records,
  $member_columns,
  CASE WHEN spread.cell IS NOT NULL THEN $item END AS item
FROM spread
