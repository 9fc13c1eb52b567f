-- One row: the numbers of invalid items and of items in duplicate patterns.
SELECT
  count(*) - count(saved.item) AS invalid_count,
  count(CASE WHEN saved.is_duplicate THEN 1 END) AS duplicate_count
FROM saved
