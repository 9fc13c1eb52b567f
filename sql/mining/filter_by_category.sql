-- The itemsets whose last two items have the same category if $is_same, else different categories.
-- Every other pair of items was already tested in one of the two itemsets that were joined.
SELECT itemsets.*
FROM itemsets
LEFT JOIN categories AS a ON a.id = itemsets.prefix[nullif(array_length(itemsets.prefix, 1), 0)]
LEFT JOIN categories AS b ON b.id = itemsets.item
WHERE array_length(itemsets.prefix, 1) = 0 OR coalesce(a.category = b.category, FALSE) = $is_same
