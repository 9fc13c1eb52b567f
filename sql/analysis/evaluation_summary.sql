-- One row: the number of tested groups, and the number in which the rules are significantly better
-- or worse than popularity. The other columns are meaningful only if `group_count` is 1.
SELECT
  count(evaluation.hit_rate) AS group_count,
  count(CASE WHEN evaluation.difference_low > 0 THEN 1 END) AS win_count,
  count(CASE WHEN evaluation.difference_high < 0 THEN 1 END) AS loss_count,
  max(evaluation.hit_rate) AS hit_rate,
  max(evaluation.popularity_hit_rate) AS popularity_hit_rate,
  max(evaluation.difference_low) AS difference_low,
  max(evaluation.difference_high) AS difference_high
FROM evaluation
