-- The subpattern counts of those `differences` that have several items.
SELECT subpattern_counts.*
FROM subpattern_counts
JOIN differences
  ON differences.id = subpattern_counts.id AND differences.group_id = subpattern_counts.group_id
WHERE differences.length > 1
