-- A row per itemset, block of 512 baskets and basket weight: the cover as eight 64-bit words.
-- Setting a bit twice has no effect, and a block with no bit set has no row.
WITH words AS (
  SELECT
    bits.id,
    bits.weight,
    bits.position >> 6 AS word,
    bit_or(
      CASE
        WHEN (bits.position & 63) = 63 THEN -9223372036854775807 - 1 -- a shift would overflow
        ELSE CAST(1 AS BIGINT) << CAST(bits.position & 63 AS INT)
      END
    ) AS mask
  FROM bits
  GROUP BY bits.id, bits.weight, bits.position >> 6
)
SELECT
  words.id,
  CAST(words.word >> 3 AS INT) AS block,
  words.weight,
  bit_or(CASE WHEN (words.word & 7) = 0 THEN words.mask ELSE 0 END) AS w0,
  bit_or(CASE WHEN (words.word & 7) = 1 THEN words.mask ELSE 0 END) AS w1,
  bit_or(CASE WHEN (words.word & 7) = 2 THEN words.mask ELSE 0 END) AS w2,
  bit_or(CASE WHEN (words.word & 7) = 3 THEN words.mask ELSE 0 END) AS w3,
  bit_or(CASE WHEN (words.word & 7) = 4 THEN words.mask ELSE 0 END) AS w4,
  bit_or(CASE WHEN (words.word & 7) = 5 THEN words.mask ELSE 0 END) AS w5,
  bit_or(CASE WHEN (words.word & 7) = 6 THEN words.mask ELSE 0 END) AS w6,
  bit_or(CASE WHEN (words.word & 7) = 7 THEN words.mask ELSE 0 END) AS w7
FROM words
GROUP BY words.id, words.weight, CAST(words.word >> 3 AS INT)
