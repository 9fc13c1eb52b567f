-- The rules that are not `is_certain`, and that score at least as high as their item's certain rule
-- of rank $k. The columns are those of analysis/top_related_items.sql.
SELECT
  rules.a, rules.b, rules.sort_position, rules.count, rules.antecedent_count, rules.lift,
  rules.measure, rules.rank_score, CAST(0 AS BIGINT) AS rank
FROM rules
LEFT JOIN top_rules ON top_rules.a = rules.a AND top_rules.rank = $k
WHERE NOT rules.is_certain AND coalesce(rules.rank_score >= top_rules.rank_score, TRUE)
