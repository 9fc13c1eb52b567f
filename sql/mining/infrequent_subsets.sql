-- A row per joined itemset and infrequent k-subset of it. The two subsets that were joined are
-- frequent; each other subset omits one item of their shared prefix.
-- A fingerprint is the XOR of the hashes of an itemset's items. A collision only keeps a candidate
-- that could have been pruned, so it cannot change the result.
WITH prefix_items AS (
  SELECT joined.parent, joined.item, joined.fingerprint,
    unnest(joined.shared_prefix) AS omitted_item
  FROM joined
),
subsets AS (
  SELECT prefix_items.parent, prefix_items.item, prefix_items.omitted_item,
    xor(prefix_items.fingerprint, item_hash(prefix_items.omitted_item)) AS fingerprint
  FROM prefix_items
)
SELECT subsets.parent, subsets.item, subsets.omitted_item
FROM subsets
WHERE NOT EXISTS (SELECT 1 FROM frequent WHERE frequent.fingerprint = subsets.fingerprint)
