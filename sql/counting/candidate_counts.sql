-- A row per candidate that occurs in a basket, with its count. Candidates below the lowest
-- threshold of any group are removed here, before the join in mining/filter_frequent.sql.
SELECT candidates.id, candidates.parent, candidates.item, candidates.bit, counts.count
FROM candidates
JOIN counts ON counts.id = candidates.id
WHERE NOT $uses_optimizations OR counts.count >= (SELECT min(parents.min_count) FROM parents)
