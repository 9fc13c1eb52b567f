-- A row per itemset difference and subpattern, with the itemset's counts among the baskets that
-- contain the subpattern. If these proportions also differ, the subpattern does not explain the
-- difference.
SELECT
  subpattern_counts.id,
  subpattern_counts.group_id,
  subpattern_counts.direction AS expected_direction,
  subpattern_counts.hits,
  subpattern_counts.subpattern_hits AS trials,
  subpattern_counts.baseline_hits,
  subpattern_counts.subpattern_baseline_hits AS baseline_trials
FROM subpattern_counts
