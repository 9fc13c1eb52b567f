-- A row per basket with a size of 1. With equal sizes, the null model is plain independence.
SELECT baskets.group_key, baskets.tid, CAST(1 AS BIGINT) AS size FROM baskets
