-- A row per candidate that passes the thresholds in its group or in the baseline, with its counts
-- in both: `trials` baskets contain the antecedent, and `hits` of those contain the whole pattern.
WITH counts AS (
  SELECT
    candidates.*,
    group_baselines.baseline_basket_count,
    group_baselines.baseline_min_count,
    coalesce(unions.count, 0) AS hits,
    coalesce(antecedents.count, 0) AS trials,
    candidates.total - $own_count_factor * coalesce(unions.count, 0) AS baseline_hits,
    candidates.antecedent_total - $own_count_factor * coalesce(antecedents.count, 0)
      AS baseline_trials,
    candidates.consequent_total - $own_count_factor * coalesce(consequents.count, 0)
      AS baseline_consequent_count
  FROM candidates
  JOIN group_baselines ON group_baselines.id = candidates.group_id AND group_baselines.is_compared
  LEFT JOIN group_counts AS unions
    ON unions.id = candidates.itemset_id AND unions.group_id = candidates.group_id
  LEFT JOIN group_counts AS antecedents
    ON antecedents.id = candidates.antecedent_id AND antecedents.group_id = candidates.group_id
  LEFT JOIN group_counts AS consequents
    ON consequents.id = candidates.consequent_id
    AND consequents.group_id = candidates.group_id
    AND $min_lift IS NOT NULL
)
SELECT
  counts.id, counts.group_id, counts.length, counts.itemset_id, counts.antecedent_id,
  counts.hits, counts.trials, counts.baseline_hits, counts.baseline_trials
FROM counts
WHERE counts.is_mined OR (
  counts.baseline_hits >= counts.baseline_min_count
  AND CAST(counts.baseline_hits AS DOUBLE) / nullif(counts.baseline_basket_count, 0)
    >= coalesce($min_support, 0)
  AND (NOT $compares_rules OR (
    CAST(counts.baseline_hits AS DOUBLE) / nullif(counts.baseline_trials, 0) >= $min_confidence
    AND ($min_lift IS NULL OR CAST(counts.baseline_hits AS DOUBLE) * counts.baseline_basket_count
      / nullif(CAST(counts.baseline_trials AS DOUBLE) * counts.baseline_consequent_count, 0)
      >= $min_lift)
  ))
)
