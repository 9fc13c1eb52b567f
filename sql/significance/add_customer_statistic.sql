-- A row per test, with the columns that identify its rule and its statistic `z`.
SELECT tests.itemset_id, tests.rule_antecedent_id, tests.group_id, tests.length, statistics.z
FROM tests
JOIN distinct_tests
  ON distinct_tests.itemset_id = tests.itemset_id
  AND distinct_tests.antecedent_id = tests.antecedent_id
  AND distinct_tests.base_id = tests.base_id
JOIN statistics ON statistics.id = distinct_tests.id
