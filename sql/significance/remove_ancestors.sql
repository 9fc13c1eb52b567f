-- The counts of the items that are not ancestors from the taxonomy.
SELECT item_counts.*
FROM item_counts
WHERE NOT EXISTS (SELECT 1 FROM ancestry WHERE ancestry.ancestor = item_counts.item)
