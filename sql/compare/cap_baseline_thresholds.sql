-- The rows of group_baselines.sql for automatic thresholds. The pooled groups together contribute
-- the threshold of `pool` to `baseline_min_count`, if that is lower than the sum of their own.
WITH unpooled AS (
  SELECT groups.id, groups.min_count
  FROM groups
  WHERE NOT EXISTS (SELECT 1 FROM memberships WHERE memberships.group_key = groups.group_key)
),
totals AS (SELECT coalesce(sum(unpooled.min_count), 0) AS threshold_sum FROM unpooled)
SELECT
  group_baselines.id,
  group_baselines.group_key,
  group_baselines.basket_count,
  group_baselines.baseline_basket_count,
  CAST(least(
    group_baselines.baseline_min_count,
    pool.min_count + totals.threshold_sum - coalesce(unpooled.min_count, 0)
  ) AS BIGINT) AS baseline_min_count,
  group_baselines.is_baseline,
  group_baselines.is_compared
FROM group_baselines
LEFT JOIN unpooled ON unpooled.id = group_baselines.id
CROSS JOIN pool
CROSS JOIN totals
