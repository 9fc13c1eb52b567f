-- A row per pair that the long baskets could make frequent, with its count in the other baskets and
-- the columns that counting/intersect_covers.sql reads. A pair is in no more long baskets than
-- either of its items, so it needs another basket unless both items are frequent there.
WITH heavy_items AS (
  SELECT frequent.id, frequent.parent
  FROM frequent
  JOIN long_counts ON long_counts.id = frequent.id
  WHERE long_counts.count - frequent.min_count >= 0
),
possible_pairs AS (
  SELECT pairs.pair, pairs.count
  FROM pairs
  LEFT JOIN long_counts AS a ON a.id = pairs.pair // $id_limit
  LEFT JOIN long_counts AS b ON b.id = pairs.pair % $id_limit
  WHERE pairs.count + least(coalesce(a.count, 0), coalesce(b.count, 0)) >= $lowest_min_count
  UNION ALL
  SELECT a.id * $id_limit + b.id, 0
  FROM heavy_items AS a
  JOIN heavy_items AS b ON b.parent = a.parent AND b.id > a.id
  WHERE $in_partition
)
SELECT
  possible_pairs.pair AS id,
  CAST(possible_pairs.pair // $id_limit AS INT) AS parent,
  CAST(possible_pairs.pair % $id_limit AS INT) AS sibling,
  max(possible_pairs.count) AS count
FROM possible_pairs
GROUP BY possible_pairs.pair
