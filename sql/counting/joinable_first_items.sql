-- The rows whose item is the first item of a joinable pair.
-- IN as a value prevents a planner from hashing the rows instead of the pairs.
SELECT first_items.*
FROM first_items
WHERE coalesce(first_items.item IN (SELECT joinable_pairs.parent FROM joinable_pairs), FALSE)
