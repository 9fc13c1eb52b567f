-- A row per joined itemset: the infrequent subsets for which it was pruned, or else its count.
-- DuckDB only.
WITH decoded AS (
  SELECT joined.parent, joined.item, list_append(nodes.items, items.item) AS itemset
  FROM joined
  JOIN nodes ON nodes.id = joined.parent
  JOIN items ON items.id = joined.item
),
reasons AS (
  SELECT
    infrequent_subsets.parent,
    infrequent_subsets.item,
    list_sort(array_agg(array_remove(decoded.itemset, items.item))) AS subsets
  FROM infrequent_subsets
  JOIN decoded
    ON decoded.parent = infrequent_subsets.parent AND decoded.item = infrequent_subsets.item
  JOIN items ON items.id = infrequent_subsets.omitted_item
  GROUP BY infrequent_subsets.parent, infrequent_subsets.item
)
SELECT
  decoded.itemset,
  reasons.subsets AS infrequent_subsets,
  CASE WHEN reasons.parent IS NULL THEN coalesce(candidate_counts.count, 0) END AS count
FROM decoded
LEFT JOIN reasons ON reasons.parent = decoded.parent AND reasons.item = decoded.item
LEFT JOIN candidate_counts
  ON candidate_counts.parent = decoded.parent AND candidate_counts.item = decoded.item
