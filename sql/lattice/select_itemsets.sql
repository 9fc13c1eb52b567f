-- A row per itemset that satisfies min_length, max_length and containing.
SELECT lattice.*
FROM lattice
WHERE lattice.length BETWEEN $min_length AND coalesce($max_length, lattice.length)
  AND (
    $containing IS NULL
    OR list_has_any(
      lattice.itemset,
      (
        SELECT array_agg(DISTINCT items.item)
        FROM items
        WHERE $containing IS NOT NULL AND items.matches_containing
      )
    )
  )
