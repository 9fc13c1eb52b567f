-- The rows whose item is in a requested itemset.
-- IN as a value prevents a planner from hashing the rows instead of the items.
SELECT basket_item_ids.*
FROM basket_item_ids
WHERE coalesce(basket_item_ids.item IN (SELECT itemset_items.item FROM itemset_items), FALSE)
