-- A row per pair of frequent items that reaches its threshold, with the columns of
-- counting/candidate_counts.sql. `bit` numbers the partners of the first item, from the most
-- frequent.
SELECT
  CAST($last_id + row_number() OVER () AS INT) AS id,
  a.id AS parent,
  b.item,
  CAST(row_number() OVER (PARTITION BY a.id ORDER BY b.item DESC) - 1 AS INT) AS bit,
  pairs.count
FROM pairs
JOIN frequent AS a ON a.id = pairs.pair // $id_limit
JOIN frequent AS b ON b.id = pairs.pair % $id_limit
WHERE pairs.count >= $lowest_min_count -- removes most pairs before the joins
  AND pairs.count >= a.min_count
  AND NOT a.is_extension
  AND NOT b.is_extension
