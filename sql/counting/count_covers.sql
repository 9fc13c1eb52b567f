-- COUNT. A row per itemset: the number of bits set in its cover, times their weight.
SELECT
  covers.id,
  CAST(sum(CAST(
    CAST(bit_count(covers.w0) AS INT)
    + CAST(bit_count(covers.w1) AS INT)
    + CAST(bit_count(covers.w2) AS INT)
    + CAST(bit_count(covers.w3) AS INT)
    + CAST(bit_count(covers.w4) AS INT)
    + CAST(bit_count(covers.w5) AS INT)
    + CAST(bit_count(covers.w6) AS INT)
    + CAST(bit_count(covers.w7) AS INT)
  AS BIGINT) * covers.weight) AS BIGINT) AS count
FROM covers
GROUP BY covers.id
