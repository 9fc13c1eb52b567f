-- A row per basket that has an item. Sizes up to 16 are bands of their own, and each later band
-- spans a factor of 1.1. `weight` is 128 times the basket's weight plus its band: covers keep
-- different weights in different rows, so they keep the bands apart too.
SELECT
  baskets.group_key,
  baskets.tid,
  sizes.size,
  CAST(baskets.weight AS BIGINT) * 128 + CAST(
    CASE
      WHEN sizes.size <= 16 THEN sizes.size
      ELSE least(127, 16 + ceil(ln(sizes.size / 16e0) / ln(1.1e0)))
    END AS BIGINT
  ) AS weight
FROM baskets
JOIN sizes ON sizes.group_key = baskets.group_key AND sizes.tid = baskets.tid
