-- The selected itemsets that are of the requested `kind`.
-- A maximal itemset has no frequent superset, a closed itemset has no superset with its count, and
-- a generator has no subset with its count. Testing the neighbours at distance one is sufficient.
SELECT selected.*
FROM selected
WHERE NOT EXISTS (
    SELECT 1
    FROM subsets
    WHERE subsets.subset = selected.id
      AND ($kind = 'maximal' OR ($kind = 'closed' AND subsets.is_same_count))
  )
  AND NOT EXISTS (
    SELECT 1
    FROM subsets
    WHERE subsets.id = selected.id AND $kind = 'generators' AND subsets.is_same_count
  )
