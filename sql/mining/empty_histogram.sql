-- No rows, with the columns of mining/support_histogram.sql.
SELECT groups.id AS group_id, groups.basket_count AS count,
  0e0 AS itemset_count, 0e0 AS ranked_count, 0e0 AS rule_count
FROM groups
WHERE FALSE
