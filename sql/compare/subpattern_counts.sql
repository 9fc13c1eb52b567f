-- A row per difference and subpattern, with the subpattern's counts in the group and the baseline.
SELECT
  differences.*,
  unions.id AS subpattern_id,
  antecedents.id AS subpattern_antecedent_id,
  coalesce(union_counts.count, 0) AS subpattern_hits,
  coalesce(antecedent_counts.count, 0) AS subpattern_trials,
  unions.total - $own_count_factor * coalesce(union_counts.count, 0) AS subpattern_baseline_hits,
  antecedents.total - $own_count_factor * coalesce(antecedent_counts.count, 0)
    AS subpattern_baseline_trials
FROM differences
JOIN subpatterns ON subpatterns.id = differences.id
LEFT JOIN itemset_totals AS unions ON unions.itemset = subpatterns.itemset
LEFT JOIN itemset_totals AS antecedents ON antecedents.itemset = subpatterns.antecedent
LEFT JOIN group_counts AS union_counts
  ON union_counts.id = unions.id AND union_counts.group_id = differences.group_id
LEFT JOIN group_counts AS antecedent_counts
  ON antecedent_counts.id = antecedents.id AND antecedent_counts.group_id = differences.group_id
