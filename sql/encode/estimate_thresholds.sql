-- A row per group, with the id of encode/groups.sql and a low estimate of its min_count, made
-- before the baskets are counted. Unless rows repeat, a group has at least as many baskets as its
-- most frequent item has rows.
SELECT
  CAST(-row_number() OVER (ORDER BY item_counts.group_key) AS INT) AS id,
  item_counts.group_key,
  CAST(NULL AS BIGINT) AS basket_count,
  greatest(
    coalesce($min_count, 1), 0.9 * coalesce($min_support, 0) * max(item_counts.row_count)
  ) AS min_count
FROM item_counts
GROUP BY item_counts.group_key
