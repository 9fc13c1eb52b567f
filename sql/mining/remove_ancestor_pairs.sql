-- The itemsets whose last two items are not an item and its own ancestor.
-- Every other pair of items was already tested in one of the two itemsets that were joined.
SELECT itemsets.*
FROM itemsets
WHERE NOT EXISTS (
  SELECT 1
  FROM ancestor_pairs
  WHERE ancestor_pairs.first_item = itemsets.prefix[nullif(array_length(itemsets.prefix, 1), 0)]
    AND ancestor_pairs.item = itemsets.item
)
