-- The rules that passed all their tests: $own_test_count unconditional ones, and with $productive
-- one for each pair of an antecedent item and a consequent item.
WITH pass_counts AS (
  SELECT passed.itemset_id, passed.rule_antecedent_id, count(*) AS test_count
  FROM passed
  GROUP BY passed.itemset_id, passed.rule_antecedent_id
)
SELECT rules.*
FROM rules
JOIN pass_counts
  ON pass_counts.itemset_id = rules.itemset_id
  AND pass_counts.rule_antecedent_id = rules.antecedent_id
WHERE pass_counts.test_count = $own_test_count + CASE
  WHEN $productive THEN array_length(rules.antecedent, 1) * array_length(rules.consequent, 1)
  ELSE 0
END
