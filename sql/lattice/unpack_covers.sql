-- A row per itemset and basket that contains it: the set bits of its cover, read by bytes.
WITH words AS (
  SELECT
    covers.id,
    covers.block,
    unnest([0, 1, 2, 3, 4, 5, 6, 7]) AS word,
    unnest([covers.w0, covers.w1, covers.w2, covers.w3, covers.w4, covers.w5, covers.w6, covers.w7])
      AS mask
  FROM covers
),
bytes AS (
  SELECT words.*, unnest([0, 8, 16, 24, 32, 40, 48, 56]) AS shift
  FROM words
  WHERE words.mask <> 0
),
byte_values AS (SELECT unnest(generate_series(1, 255)) AS byte),
byte_bits AS (
  SELECT byte_values.byte, unnest([0, 1, 2, 3, 4, 5, 6, 7]) AS position FROM byte_values
)
SELECT
  bytes.id,
  CAST(bytes.block AS BIGINT) * 512 + bytes.word * 64 + bytes.shift + byte_bits.position AS basket
FROM bytes
JOIN byte_bits ON byte_bits.byte = ((bytes.mask >> bytes.shift) & 255)
WHERE ((byte_bits.byte >> byte_bits.position) & 1) = 1
