-- A row per group whose threshold is at least `count`: the count of its k-th ranked itemset, or
-- one above the highest count at which it would exceed its share of a limit.
WITH running AS (
  SELECT
    histogram.group_id,
    histogram.count,
    sum(histogram.itemset_count)
      OVER (PARTITION BY histogram.group_id ORDER BY histogram.count DESC)
      AS itemset_count,
    sum(histogram.ranked_count) OVER (PARTITION BY histogram.group_id ORDER BY histogram.count DESC)
      AS ranked_count,
    sum(histogram.rule_count) OVER (PARTITION BY histogram.group_id ORDER BY histogram.count DESC)
      AS rule_count
  FROM histogram
),
checked AS (
  SELECT
    running.*,
    coalesce(
      running.itemset_count > $max_itemsets OR running.ranked_count > $max_ranked
        OR running.rule_count > $max_rules,
      FALSE
    ) AS is_too_low
  FROM running
)
SELECT checked.group_id, max(checked.count + CASE WHEN checked.is_too_low THEN 1 ELSE 0 END)
  AS count
FROM checked
WHERE checked.is_too_low OR checked.ranked_count >= $top_count
GROUP BY checked.group_id
