-- The 10,000 candidate pairs with the highest bound on their expected count.
SELECT pairs.* FROM pairs ORDER BY pairs.expected DESC, pairs.a, pairs.b LIMIT 10000
