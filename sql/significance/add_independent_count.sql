-- The rules, with the count that they would have if their two sides were independent.
SELECT
  rules.*,
  CAST(rules.antecedent_count AS DOUBLE) * rules.consequent_count / nullif(rules.basket_count, 0)
    AS expected_count
FROM rules
