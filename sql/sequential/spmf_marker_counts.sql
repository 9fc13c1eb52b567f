-- One row: the numbers of SPMF end markers (-2), SPMF timestamps (<1>), lists and sequences.
SELECT
  count(CASE WHEN CAST(basket_items.item AS VARCHAR) = '-2' THEN 1 END) AS end_marker_count,
  count(CASE WHEN CAST(basket_items.item AS VARCHAR) LIKE '<%>' THEN 1 END) AS timestamp_count,
  count(CASE WHEN basket_items.starts_row THEN 1 END) AS list_count,
  (
    SELECT count(*)
    FROM (SELECT DISTINCT b.group_key, b.tid FROM basket_items AS b WHERE b.tid IS NOT NULL) AS t
  ) AS sequence_count
FROM basket_items
WHERE basket_items.tid IS NOT NULL
