-- The itemsets of a level that can still raise the threshold of their group. An itemset at the
-- current minimum only adds ties, so it is kept only if $tie_margin is 0.
SELECT
  frequent.id,
  frequent.parent,
  frequent.prefix,
  frequent.item,
  frequent.bit,
  frequent.fingerprint,
  frequent.count,
  frequent.parent_count,
  greatest(coalesce(min_thresholds.count + $tie_margin, 0), frequent.min_count) AS min_count,
  frequent.is_extension
FROM frequent
JOIN items ON items.id = frequent.item
LEFT JOIN min_thresholds ON min_thresholds.group_id = items.group_id
WHERE frequent.count >= coalesce(min_thresholds.count + $tie_margin, 0)
