-- JOIN. A row per pair of frequent k-itemsets that differ only in their last item. The first
-- itemset, extended by the last item of the second, is a possible (k+1)-itemset.
-- `bit` is the position of the item in a mask, which only the projection counter reads.
-- Perfect extensions are not joined; lattice/expand_extensions.sql adds them back.
SELECT
  a.id AS parent,
  b.id AS sibling,
  b.item,
  b.bit,
  a.prefix AS shared_prefix,
  xor(a.fingerprint, item_hash(b.item)) AS fingerprint
FROM frequent AS a
JOIN frequent AS b ON b.parent = a.parent AND b.item > a.item
WHERE NOT a.is_extension AND NOT b.is_extension AND $in_partition
