-- The rules, with $measure computed from their exact expected count. That count is rounded,
-- because the last digits of a sum of doubles depend on the order of its terms.
WITH sums AS (
  SELECT top_rules.a, top_rules.b,
    sum(band_counts.count * (1 - exp(-least(rates.rate * bands.size, 200)))) AS expected_count
  FROM top_rules
  JOIN rates ON rates.id = top_rules.b
  JOIN band_counts ON band_counts.id = top_rules.a
  -- Always matches. An outer join prevents a planner from joining all groups by band first.
  LEFT JOIN bands ON bands.group_id = rates.group_id AND bands.band = band_counts.band
  GROUP BY top_rules.a, top_rules.b
),
rules AS (
  SELECT top_rules.*, CAST(CAST(sums.expected_count AS DECIMAL(38, 12)) AS DOUBLE) AS expected_count
  FROM top_rules
  JOIN sums ON sums.a = top_rules.a AND sums.b = top_rules.b
)
SELECT rules.a, rules.b, rules.sort_position, rules.count, rules.antecedent_count, rules.lift,
  $measure AS measure, $measure AS rank_score
FROM rules
