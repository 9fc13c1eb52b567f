-- A row per projected row and nonzero chunk of its mask. A chunk is nine consecutive bits.
WITH numbers AS (SELECT unnest(generate_series(0, 7 * $words - 1)) AS number),
chunk_positions AS (
  SELECT
    CAST(9 * numbers.number AS INT) AS first_bit,
    CAST(9 * (numbers.number % 7) AS INT) AS shift,
    CAST(CASE WHEN numbers.number // 7 = $word THEN 511 ELSE 0 END AS BIGINT) AS chunk_mask_0,
    CAST(CASE
      WHEN numbers.number // 7 < $word THEN 0
      WHEN numbers.number // 7 > $word OR numbers.number % 7 = 6 THEN -1
      ELSE (CAST(512 AS BIGINT) << CAST(9 * (numbers.number % 7) AS INT)) - 1
    END AS BIGINT) AS up_to_0
  FROM numbers
),
chunks AS (
  SELECT projected.*, chunk_positions.first_bit, chunk_positions.up_to_0,
    any_word((projected.mask_0 >> chunk_positions.shift) & chunk_positions.chunk_mask_0) AS chunk
  FROM projected
  CROSS JOIN chunk_positions
)
SELECT chunks.* FROM chunks WHERE chunks.chunk <> 0
