-- The rows in the order of $position, with their items cast to text.
-- DuckDB only.
SELECT results.* REPLACE (
  CAST(results.antecedent AS VARCHAR[]) AS antecedent,
  CAST(results.consequent AS VARCHAR[]) AS consequent
)
FROM results
ORDER BY $position, results.antecedent, results.consequent
