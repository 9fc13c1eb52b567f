-- A row per test and linear form, with the sum over all units of the form's square. A row of
-- `terms` multiplies an itemset's counts in the group and in the baseline by two factors.
-- The square is expanded into inner products of count vectors. Tests share these products, and each
-- reads only the units of its shorter vector, instead of all units of the antecedent.
WITH sides AS (
  SELECT
    terms.id, terms.group_id, terms.test_id, terms.form, terms.itemset_id,
    unnest([terms.group_id, 1]) AS side_id,
    unnest([terms.own_factor - $own_count_factor * terms.baseline_factor, terms.baseline_factor])
      AS factor
  FROM terms
),
vectors AS (
  SELECT sides.*, customer_counts.unit_count
  FROM sides
  JOIN customer_counts
    ON customer_counts.id = sides.itemset_id AND customer_counts.group_id = sides.side_id
  WHERE sides.factor <> 0
),
pairs AS (
  SELECT
    a.id, a.group_id, a.test_id, a.form,
    a.itemset_id AS a_id, a.side_id AS a_side_id, b.itemset_id AS b_id, b.side_id AS b_side_id,
    a.factor * b.factor
      * CASE WHEN a.itemset_id = b.itemset_id AND a.side_id = b.side_id THEN 1 ELSE 2 END AS factor
  FROM vectors AS a
  JOIN vectors AS b
    ON b.id = a.id AND b.group_id = a.group_id AND b.test_id = a.test_id AND b.form = a.form
  WHERE CASE
    WHEN a.unit_count <> b.unit_count THEN a.unit_count < b.unit_count
    WHEN a.itemset_id <> b.itemset_id THEN a.itemset_id < b.itemset_id
    ELSE a.side_id <= b.side_id
  END
),
products AS (
  SELECT
    keys.a_id, keys.a_side_id, keys.b_id, keys.b_side_id,
    sum(a.count * coalesce(b.count, 0) / a.copies) AS product
  FROM (SELECT DISTINCT pairs.a_id, pairs.a_side_id, pairs.b_id, pairs.b_side_id FROM pairs) AS keys
  JOIN unit_counts AS a ON a.id = keys.a_id AND a.group_id = keys.a_side_id
  -- An outer join prevents a planner from joining the counts of a unit to each other first.
  LEFT JOIN unit_counts AS b ON b.id = keys.b_id AND b.group_id = keys.b_side_id AND b.unit = a.unit
  GROUP BY keys.a_id, keys.a_side_id, keys.b_id, keys.b_side_id
)
SELECT pairs.id, pairs.group_id, pairs.test_id, pairs.form,
  sum(pairs.factor * products.product) AS square_sum
FROM pairs
JOIN products
  ON products.a_id = pairs.a_id AND products.a_side_id = pairs.a_side_id
  AND products.b_id = pairs.b_id AND products.b_side_id = pairs.b_side_id
GROUP BY pairs.id, pairs.group_id, pairs.test_id, pairs.form
