-- A row per group, with its threshold if this iteration found one or reached min_threshold, and
-- the number of ranked itemsets that reach that threshold.
WITH ranked AS (
  SELECT histogram.group_id, sum(histogram.ranked_count) AS ranked_count
  FROM histogram
  LEFT JOIN min_thresholds ON min_thresholds.group_id = histogram.group_id
  WHERE histogram.count >= coalesce(min_thresholds.count, 0)
  GROUP BY histogram.group_id
)
SELECT
  groups.id,
  groups.group_key,
  groups.basket_count,
  groups.min_threshold,
  groups.min_count,
  coalesce(
    groups.threshold,
    min_thresholds.count,
    CASE WHEN groups.min_count = groups.min_threshold THEN groups.min_threshold END
  ) AS threshold,
  CASE
    WHEN groups.threshold IS NULL THEN coalesce(ranked.ranked_count, 0) ELSE groups.ranked_count
  END AS ranked_count
FROM groups
LEFT JOIN min_thresholds ON min_thresholds.group_id = groups.id
LEFT JOIN ranked ON ranked.group_id = groups.id
