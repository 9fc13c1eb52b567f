-- A row per group and count: the number of itemsets with that count so far, the number of those
-- that are ranked, and the number of rules that the ranked itemsets could produce.
WITH counts AS (
  SELECT histogram.* FROM histogram
  UNION ALL
  SELECT
    items.group_id,
    frequent.count,
    1 AS itemset_count,
    CASE WHEN rankable.id IS NULL THEN 0 ELSE 1 END AS ranked_count,
    CASE WHEN rankable.id IS NULL THEN 0 ELSE power(2, $length) - 2 END AS rule_count
  FROM frequent
  JOIN items ON items.id = frequent.item
  LEFT JOIN rankable ON rankable.id = frequent.id AND $length >= $min_ranked_length
)
SELECT
  counts.group_id,
  counts.count,
  CAST(sum(counts.itemset_count) AS DOUBLE) AS itemset_count,
  CAST(sum(counts.ranked_count) AS DOUBLE) AS ranked_count,
  CAST(sum(counts.rule_count) AS DOUBLE) AS rule_count
FROM counts
GROUP BY counts.group_id, counts.count
