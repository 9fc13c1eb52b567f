-- The rows of encode/basket_masks.sql, computed directly from the records of a wide layout: $masks
-- compares each cell with the values that have a bit.
WITH masked AS (SELECT records.group_key, records.tid, $size AS size, $masks FROM records)
SELECT
  masked.group_key,
  masked.tid,
  CAST(sum(masked.size) AS INT) AS size,
  CAST(1 AS TINYINT) AS weight,
  bit_or(masked.mask_0) AS mask_0
FROM masked
WHERE masked.tid IS NOT NULL
GROUP BY masked.group_key, masked.tid
