-- One row: an upper bound on the cover rows of the requested itemsets, and the number of blocks.
WITH sizes AS (
  SELECT covers.id, count(*) AS block_count FROM covers GROUP BY covers.id
)
SELECT
  CAST(coalesce(sum(sizes.block_count), 0) AS BIGINT) AS cover_rows,
  (SELECT coalesce(max(covers.block), 0) + 1 FROM covers) AS block_count
FROM itemset_items
JOIN sizes ON sizes.id = itemset_items.item
WHERE itemset_items.position = 1
