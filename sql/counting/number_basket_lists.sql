-- The basket lists without duplicate items, each with a unique number.
WITH baskets AS (SELECT basket_lists.*, row_id() AS basket FROM basket_lists)
SELECT $basket AS basket, baskets.size, baskets.weight, baskets.item, baskets.fingerprint,
  set_of(baskets.items) AS items
FROM baskets
