-- One row: the number of source rows, of those without a tid, and of those without an item.
SELECT
  count(*) AS source_rows,
  count(*) - count(basket_items.tid) AS without_tid,
  count(CASE WHEN basket_items.tid IS NOT NULL AND basket_items.item IS NULL THEN 1 END)
    AS without_item
FROM basket_items
WHERE $starts_row
