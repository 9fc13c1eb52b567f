-- The terms of one linear form per Woolf statistic, for sum_unit_squares.sql: a unit's first-order
-- contribution to `log_ratio`. Each factor is the derivative of `log_ratio` by an itemset's count.
SELECT
  t.id,
  t.group_id,
  t.subpattern_id AS test_id,
  1 AS form,
  unnest([t.itemset_id, t.antecedent_id, t.subpattern_id, t.subpattern_antecedent_id])
    AS itemset_id,
  unnest([1 / t.a + 1 / t.b + 1 / t.e + 1 / t.f, -1 / t.b - 1 / t.f, -1 / t.e - 1 / t.f, 1 / t.f])
    AS own_factor,
  unnest([-1 / t.c - 1 / t.d - 1 / t.g - 1 / t.h, 1 / t.d + 1 / t.h, 1 / t.g + 1 / t.h, -1 / t.h])
    AS baseline_factor
FROM statistics AS t
