-- One row: the ranked itemsets of all groups, and the highest count whose ties forced a group's
-- threshold up, so that fewer than $top_count itemsets remain. That count is NULL if there is none.
SELECT
  sum(groups.ranked_count) AS ranked_count,
  max(CASE
    WHEN groups.ranked_count < $top_count
      AND groups.threshold > greatest(initial_groups.min_count, $min_threshold)
      THEN groups.threshold - 1
  END) AS tied_count
FROM groups
JOIN initial_groups ON initial_groups.id = groups.id
