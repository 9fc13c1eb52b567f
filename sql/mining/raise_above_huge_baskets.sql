-- The groups, with `min_threshold` above every count that their huge baskets rule out. If the n
-- largest baskets share many items, every subset of those items has a count of at least n, and
-- even listing the pairs is slow.
WITH huge_items AS (
  SELECT DISTINCT huge_baskets.group_key, huge_baskets.position, basket_items.item
  FROM basket_items
  JOIN huge_baskets ON huge_baskets.group_key = basket_items.group_key
    AND huge_baskets.tid = basket_items.tid
  JOIN item_counts ON item_counts.group_key = basket_items.group_key
    AND item_counts.item = basket_items.item
  WHERE NOT item_counts.is_excluded
),
item_runs AS (
  SELECT huge_items.group_key, huge_items.position,
    row_number() OVER (PARTITION BY huge_items.group_key, huge_items.item
      ORDER BY huge_items.position) AS basket_count
  FROM huge_items
),
excluded_counts AS (
  SELECT item_runs.group_key, item_runs.position
  FROM item_runs
  WHERE item_runs.basket_count = item_runs.position
  GROUP BY item_runs.group_key, item_runs.position
  -- The logarithm of the number of subsets: of all lengths, or else of the most numerous length.
  HAVING CASE
    WHEN count(*) <= $max_ranked_length THEN (count(*) - 1) * ln(2e0)
    ELSE lgamma(count(*) + 1) - lgamma(least($max_ranked_length, count(*) >> 1) + 1)
      - lgamma(count(*) - least($max_ranked_length, count(*) >> 1) + 1)
  END > ln($max_ranked + 0.5e0)
)
SELECT
  groups.id,
  groups.group_key,
  groups.basket_count,
  greatest(groups.min_threshold, coalesce(max(excluded_counts.position) + 1, 0)) AS min_threshold,
  groups.min_count,
  groups.threshold,
  groups.ranked_count
FROM groups
LEFT JOIN excluded_counts ON excluded_counts.group_key = groups.group_key
GROUP BY
  groups.id, groups.group_key, groups.basket_count, groups.min_threshold,
  groups.min_count, groups.threshold, groups.ranked_count
