-- The covers with their true weights, and with `id` as 128 times the itemset's id plus the band.
SELECT
  CAST(covers.id AS BIGINT) * 128 + (covers.weight & 127) AS id,
  covers.weight >> 7 AS weight,
  covers.w0, covers.w1, covers.w2, covers.w3, covers.w4, covers.w5, covers.w6, covers.w7
FROM covers
