-- The input rows, each with its `bit` as a mask. A word has 63 bits, so it is never negative.
SELECT
  input_rows.*,
  CASE
    WHEN input_rows.bit // 63 = $word THEN CAST(1 AS BIGINT) << CAST(input_rows.bit % 63 AS INT)
    ELSE 0
  END AS bit_0
FROM input_rows
