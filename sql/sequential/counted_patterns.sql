-- A row per candidate that reaches the lowest `min_count` of any group, with its count.
SELECT candidates.parent, candidates.suffix, candidates.item, candidates.starts_step, counts.count
FROM counts
JOIN candidates ON candidates.id = counts.id
WHERE $keeps_infrequent OR counts.count >= (SELECT min(groups.min_count) FROM groups)
