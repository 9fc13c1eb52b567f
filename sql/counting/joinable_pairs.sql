-- A row per frequent pair that level 3 can join: a pair whose prefix class has another pair.
WITH pairs AS (SELECT frequent.* FROM frequent WHERE NOT frequent.is_extension)
SELECT
  pairs.id,
  pairs.parent,
  pairs.item,
  pairs.item AS sibling,
  pairs.bit,
  pairs.is_extension,
  pairs.count,
  pairs.parent_count,
  pairs.parent * $id_limit + pairs.item AS pair
FROM pairs
WHERE pairs.parent IN (
  SELECT pairs.parent FROM pairs GROUP BY pairs.parent HAVING count(*) > 1
)
