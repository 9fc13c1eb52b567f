-- A row per requested itemset, with its count over all ranges of baskets.
SELECT itemsets.id, CAST(coalesce(sum(range_counts.count), 0) AS BIGINT) AS count
FROM itemsets
LEFT JOIN range_counts ON range_counts.id = itemsets.id
GROUP BY itemsets.id
