-- One row: the default of `max_pairs`. If the basket of an average row has more than 500 rows, a
-- small source can hold billions of pairs, so the limit is proportional to the number of rows.
SELECT
  CAST(CASE
    WHEN sum(CAST(baskets.size AS DOUBLE) * baskets.size) > 500 * sum(baskets.size)
      THEN least(400000000, greatest(8000000, 25 * sum(baskets.size)))
    ELSE 400000000
  END AS BIGINT) AS max_pairs
FROM baskets
