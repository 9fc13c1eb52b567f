-- The `itemsets` result of `compare`: a row per group and itemset that differs from the baseline.
SELECT
  $group_columns,
  rules.consequent AS itemset,
  rules.hits AS count,
  rules.hit_rate AS support,
  rules.baseline_hits AS baseline_count,
  rules.baseline_hit_rate AS baseline_support,
  coalesce(rules.hit_rate / nullif(rules.baseline_hit_rate, 0), CAST('Infinity' AS DOUBLE))
    AS ratio,
  $p_value AS p_value,
  $more_columns
FROM rules
JOIN groups ON groups.id = rules.group_id
