-- A row per pair that may be frequent, decoded from the id of pair_matches.sql, with its count.
-- $deferred_weight is the total weight of the sequences that `counts` does not include yet.
SELECT
  counts.id,
  CAST((counts.id // 2) // $item_id_limit AS INT) AS parent,
  CAST((counts.id // 2) % $item_id_limit AS INT) AS suffix,
  CAST((counts.id // 2) % $item_id_limit AS INT) AS item,
  counts.id % 2 = 1 AS starts_step,
  counts.count
FROM counts
WHERE $keeps_infrequent
  OR counts.count + $deferred_weight >= (SELECT min(groups.min_count) FROM groups)
