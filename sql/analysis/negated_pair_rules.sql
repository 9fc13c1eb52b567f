-- A row per pair, with the counts of the rule from `a` to the absence of `b`. The upper tail of
-- that rule's count is the lower tail of the pair's count.
SELECT
  pairs.a, pairs.b, pairs.count AS pair_count, pairs.trials, pairs.expected, pairs.tested_mean,
  pairs.log_alpha,
  a.row_count - pairs.count AS count,
  a.row_count AS antecedent_count,
  groups.basket_count - b.row_count AS consequent_count,
  groups.basket_count
FROM pairs
JOIN items AS a ON a.id = pairs.a
JOIN items AS b ON b.id = pairs.b
JOIN groups ON groups.id = a.group_id
