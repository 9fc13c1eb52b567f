-- A row per itemset, with its value over all ranges of baskets.
SELECT range_values.id, $total_value AS value
FROM range_values
GROUP BY range_values.id
