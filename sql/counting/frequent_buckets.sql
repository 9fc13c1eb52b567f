-- A row per hash bucket that reaches $min_count in any branch. No frequent pair is in another.
SELECT counts.pair AS bucket, CAST(sum(counts.count) AS BIGINT) AS count
FROM counts
WHERE counts.count >= $min_count
GROUP BY counts.pair
