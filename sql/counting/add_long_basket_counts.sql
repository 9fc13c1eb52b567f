-- The pairs with their counts in all baskets.
SELECT candidates.id AS pair, candidates.count + coalesce(long_counts.count, 0) AS count
FROM candidates
LEFT JOIN long_counts ON long_counts.id = candidates.id
