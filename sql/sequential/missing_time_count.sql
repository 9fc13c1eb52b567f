-- One row: the number of source rows that have a `tid` and no time.
SELECT count(*) AS row_count
FROM basket_items
WHERE basket_items.tid IS NOT NULL AND NOT $has_time AND $starts_row
