-- The projection on the parents of a level, restricted to their frequent extensions. Baskets that
-- differed only in other items merge. A remainder with a single item contains no candidate.
WITH classes AS (
  SELECT bits.parent, bit_or(bits.bit_0) AS class_mask_0
  FROM bits
  WHERE NOT bits.is_extension
  GROUP BY bits.parent
  HAVING count(*) > 1
)
SELECT
  projected.id,
  CAST(sum(projected.weight) AS BIGINT) AS weight,
  projected.mask_0 & classes.class_mask_0 AS mask_0
FROM projected
JOIN classes ON classes.parent = projected.id
WHERE sum_words(CAST(bit_count(projected.mask_0 & classes.class_mask_0) AS INT)) > 1
GROUP BY projected.id, projected.mask_0 & classes.class_mask_0
