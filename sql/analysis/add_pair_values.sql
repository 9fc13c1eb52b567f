-- The rules, with the value of both items and of the item `b` in the baskets that contain both.
SELECT
  rules.*,
  pair_values.value,
  CASE WHEN rules.a < rules.b THEN pair_values.b_value ELSE pair_values.a_value END
    AS consequent_value
FROM rules
JOIN pair_values
  ON pair_values.a = least(rules.a, rules.b) AND pair_values.b = greatest(rules.a, rules.b)
