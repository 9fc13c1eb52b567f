-- A row per rule, with a `rank_score` of which the highest is best. If lift > 1, a NULL measure is
-- infinite. Otherwise an unsigned measure is negated, since it quantifies a negative association.
SELECT
  rules.*,
  CASE
    WHEN rules.lift > 1 THEN coalesce(rules.measure, CAST('Infinity' AS DOUBLE))
    WHEN $is_unsigned THEN coalesce(-rules.measure, 0)
    ELSE coalesce(rules.measure, CAST('-Infinity' AS DOUBLE))
  END AS rank_score
FROM rules
