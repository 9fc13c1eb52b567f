-- A row per itemset and distinct remainder. `weight` baskets contain the itemset and, of the items
-- that can still follow it, exactly the items in the mask.
SELECT remainders.id, CAST(sum(remainders.weight) AS BIGINT) AS weight, remainders.mask_0
FROM remainders
GROUP BY remainders.id, remainders.mask_0
