-- A row per result row and item. `role` is 0 in an antecedent, 1 in a consequent, and 2 in a
-- pattern that has no antecedent.
SELECT results.id, 0 AS role, unnest(results.antecedent) AS item FROM results
UNION ALL
SELECT
  results.id,
  CASE WHEN array_length(results.antecedent, 1) > 0 THEN 1 ELSE 2 END AS role,
  unnest(results.consequent) AS item
FROM results
