-- At most one row: the rule that fails the fewest of the three thresholds, and those by the least.
SELECT rules.count, rules.confidence, rules.lift
FROM rules
ORDER BY
  CAST(rules.confidence >= $min_confidence AS INT) + CAST(rules.lift >= $min_lift AS INT) DESC,
  least(rules.count, $min_count) DESC, least(rules.lift, $min_lift) DESC, rules.confidence DESC
LIMIT 1
