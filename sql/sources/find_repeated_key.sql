-- At most one row: a key that repeats in the catalog, if possible one whose rows differ.
WITH variants AS (SELECT catalog.apriori_key, count(*) AS row_count FROM catalog GROUP BY $columns),
repeated AS (
  SELECT variants.apriori_key, count(*) AS variant_count
  FROM variants
  WHERE variants.apriori_key IS NOT NULL
  GROUP BY variants.apriori_key
  HAVING sum(variants.row_count) > 1
)
SELECT repeated.apriori_key, repeated.variant_count > 1 AS has_conflict
FROM repeated
ORDER BY repeated.variant_count DESC, repeated.apriori_key
LIMIT 1
