-- A row per itemset and size band, from the counts of significance/band_covers.sql.
-- A band may have one row per range of baskets.
SELECT CAST(counts.id >> 7 AS INT) AS id, CAST(counts.id & 127 AS INT) AS band, counts.count
FROM counts
