-- The occurrences of the pairs whose hash bucket is frequent. The left side of the condition equals
-- the bucket, and tells a planner its range, which allows a perfect hash join.
SELECT occurrences.*
FROM occurrences
JOIN buckets ON abs(buckets.bucket % $bucket_count) = occurrences.pair % $bucket_count
