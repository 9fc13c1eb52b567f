-- A row per element of a list in SPMF's format, where -1 ends a step and -2 ends the sequence.
-- `time` counts the preceding -1 markers. A marker gets a NULL item, so an empty sequence counts.
SELECT
  basket_items.group_key,
  basket_items.tid,
  CASE WHEN CAST(basket_items.item AS VARCHAR) NOT IN ('-1', '-2')
    THEN basket_items.item END AS item,
  $extra_columns,
  count(CASE WHEN CAST(basket_items.item AS VARCHAR) = '-1' THEN 1 END)
    OVER (PARTITION BY basket_items.group_key, basket_items.tid ORDER BY basket_items.time) AS time
FROM basket_items
