-- A row per pair of item ids, `a` < `b`, with the number of baskets that contain both items.
SELECT frequent.parent AS a, frequent.item AS b, frequent.count FROM frequent
