-- A row per itemset without a required item. It also occurs in baskets that the search skipped.
SELECT lattice.*
FROM lattice
WHERE lattice.length > 0
  AND NOT list_has_any(
    lattice.itemset, (SELECT array_agg(DISTINCT items.item) FROM items WHERE items.is_required)
  )
