-- The tests that are not among the unconditional tests that have passed already.
SELECT tests.*
FROM tests
WHERE NOT EXISTS (
  SELECT 1
  FROM passed
  WHERE passed.itemset_id = tests.itemset_id
    AND passed.antecedent_id = tests.antecedent_id
    AND passed.is_conditional = tests.is_conditional
)
