-- One row: whether the items compare byte by byte. Only the type is used; no row is read.
-- DuckDB only.
WITH probe AS (SELECT max(basket_items.item) AS item FROM basket_items WHERE FALSE)
SELECT
  coalesce(probe.item, 'a') <> 'A'
    AND coalesce(probe.item, 'a') <> chr(225)
    AND coalesce(probe.item, chr(225)) <> 'a' || chr(769)
    AND coalesce(probe.item, 'a') > 'B' AS is_binary
FROM probe
