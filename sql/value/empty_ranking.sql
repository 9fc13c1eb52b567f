-- No rows, with the columns of value/rank_itemsets.sql.
SELECT thresholds.group_id, thresholds.min_value AS value
FROM thresholds
WHERE FALSE
