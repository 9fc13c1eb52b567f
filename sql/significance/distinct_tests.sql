-- A row per distinct test. Several rules of one itemset can have the same conditional test.
SELECT
  CAST(row_number() OVER () AS INT) AS id,
  tests.itemset_id,
  tests.antecedent_id,
  tests.base_id,
  min(tests.consequent_id) AS consequent_id,
  min(tests.scale) AS scale
FROM tests
GROUP BY tests.itemset_id, tests.antecedent_id, tests.base_id
