-- A row per itemset, group and unit, with the number of the unit's baskets that contain the
-- itemset. Every basket contains the empty itemset. The `group_id` 1 has the totals: the counts in
-- the baseline group if $has_baseline, and otherwise in all baskets.
WITH all_matches AS (
  SELECT matches.id, matches.basket FROM matches
  UNION ALL
  SELECT itemsets.id, units.basket FROM itemsets CROSS JOIN units WHERE itemsets.length = 0
),
counts AS (
  SELECT all_matches.id, units.group_id, units.unit, min(units.copies) AS copies,
    CAST(sum(units.weight) AS DOUBLE) AS count
  FROM all_matches
  JOIN units ON units.basket = all_matches.basket
  GROUP BY all_matches.id, units.group_id, units.unit
)
SELECT counts.* FROM counts
UNION ALL
SELECT counts.id, 1 AS group_id, counts.unit, min(counts.copies) AS copies,
  sum(counts.count) AS count
FROM counts
LEFT JOIN group_baselines ON group_baselines.id = counts.group_id
WHERE group_baselines.is_baseline OR NOT $has_baseline
GROUP BY counts.id, counts.unit
