-- The occurrences, with each pair replaced by its hash bucket. `abs` tells a planner that the
-- buckets are not negative, which halves a perfect hash table.
SELECT abs(occurrences.pair % $bucket_count) AS pair, occurrences.weight FROM occurrences
