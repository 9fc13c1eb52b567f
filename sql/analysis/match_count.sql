-- One row: the number of matches of all patterns.
SELECT CAST(coalesce(sum(pattern_counts.count), 0) AS BIGINT) AS match_count FROM pattern_counts
