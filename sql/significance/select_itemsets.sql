-- The itemsets whose id is in the column $first_id or $second_id of `tests`, except the empty ones.
SELECT itemsets.*
FROM itemsets
WHERE itemsets.id > 0
  AND itemsets.id IN (SELECT $first_id FROM tests UNION SELECT $second_id FROM tests)
