-- A row per pair of proportions to test by customer. The itemset `trials_id` defines the trials.
SELECT
  differences.id, differences.group_id, differences.direction, differences.itemset_id,
  differences.hits, differences.baseline_hits,
  $trials_id AS trials_id, $trials AS trials, $baseline_trials AS baseline_trials
FROM differences
