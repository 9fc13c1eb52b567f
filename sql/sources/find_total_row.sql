-- At most one row: the tid of a spreadsheet total row, which has no item.
SELECT CAST(basket_items.tid AS VARCHAR) AS tid
FROM basket_items
WHERE basket_items.item IS NULL
  AND regexp_matches(CAST(basket_items.tid AS VARCHAR), '(?i)\b(sub)?totals?\b')
LIMIT 1
