-- A row per group, with the min_count of the next iteration. That count admits at most $max_items
-- items and, after the first iteration, is at least the previous count divided by $max_ratio.
-- It is lower where that is cheap: up to $max_cheap_items items with $cheap_row_share of the rows.
-- A resolved group gets a count that no itemset reaches.
WITH ranked AS (
  SELECT
    item_counts.group_key,
    item_counts.row_count,
    row_number() OVER (PARTITION BY item_counts.group_key ORDER BY item_counts.row_count DESC)
      AS position,
    sum(item_counts.row_count)
      OVER (PARTITION BY item_counts.group_key ORDER BY item_counts.row_count DESC)
      <= $cheap_row_share * sum(item_counts.row_count) OVER (PARTITION BY item_counts.group_key)
      AS is_cheap
  FROM item_counts
  WHERE item_counts.item IS NOT NULL AND NOT item_counts.is_excluded
),
admitted AS (
  SELECT ranked.group_key,
    CASE WHEN count(*) = $max_items THEN min(ranked.row_count) ELSE 0 END AS row_count,
    max(ranked.row_count) AS max_row_count
  FROM ranked
  WHERE ranked.position <= $max_items
  GROUP BY ranked.group_key
),
costly AS (
  SELECT ranked.group_key, max(ranked.row_count) AS row_count
  FROM ranked
  WHERE NOT ranked.is_cheap OR ranked.position > $max_cheap_items
  GROUP BY ranked.group_key
)
SELECT
  groups.id,
  groups.group_key,
  groups.basket_count,
  groups.min_threshold,
  CASE
    WHEN groups.threshold IS NOT NULL THEN groups.basket_count + 1
    ELSE greatest(groups.min_threshold, least(coalesce(costly.row_count + 1, 0), greatest(
      least(coalesce(admitted.row_count, 0), groups.min_count - 1 - (groups.min_count >> 5)),
      CASE
        WHEN groups.min_count <= groups.basket_count
          THEN CAST(floor(groups.min_count / $max_ratio) AS BIGINT)
        WHEN admitted.row_count = 0 THEN least(admitted.max_row_count, groups.basket_count) >> 2
        ELSE 0
      END
    )))
  END AS min_count,
  groups.threshold,
  groups.ranked_count
FROM groups
LEFT JOIN admitted ON admitted.group_key = groups.group_key
LEFT JOIN costly ON costly.group_key = groups.group_key
