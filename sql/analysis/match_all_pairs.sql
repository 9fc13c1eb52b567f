-- A row per pair and basket that contains it, with the values of both items. The pairs of each
-- basket are listed, which is faster than analysis/match_pairs.sql for all pairs of a partition.
SELECT a_rows.item AS a, b_rows.item AS b, a_rows.value, b_rows.value AS other_value
FROM basket_items AS a_rows
JOIN basket_items AS b_rows ON b_rows.basket = a_rows.basket AND b_rows.item > a_rows.item
WHERE a_rows.item IN (SELECT pairs.a FROM pairs)
  AND EXISTS (SELECT 1 FROM pairs WHERE pairs.a = a_rows.item AND pairs.b = b_rows.item)
