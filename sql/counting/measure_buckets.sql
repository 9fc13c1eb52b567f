-- One row: the weighted number of rows of counting/filter_by_bucket.sql, at least.
SELECT CAST(coalesce(sum(buckets.count), 0) AS DOUBLE) AS occurrence_count FROM buckets
