-- PRUNE. A row per candidate: a joined itemset that has no infrequent k-subset.
SELECT
  CAST($last_id + row_number() OVER () AS INT) AS id,
  joined.parent,
  joined.sibling,
  joined.item,
  joined.bit
FROM joined
WHERE NOT EXISTS (
  SELECT 1
  FROM infrequent_subsets AS subsets
  WHERE subsets.parent = joined.parent AND subsets.item = joined.item
)
