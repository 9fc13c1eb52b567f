-- A row per pair and size bin of both items, with the probability that a basket contains the pair
-- if items are assigned at random to baskets of fixed size (conditional Poisson sampling).
-- For two-item baskets it is exactly the product of the factors. For larger baskets that product
-- approximates the negated covariance (Deville and Tillé). `tested_probability` is lowered by the
-- bin's tolerance, so that the model's error is not significant in large data.
WITH terms AS (
  SELECT
    pairs.a, pairs.b, pairs.log_alpha, a.size_bin, a.basket_count, a.support, a.tolerance,
    a.support * coalesce(b.support, 0) AS product,
    CASE
      WHEN a.size_bin = 2 THEN a.factor * b.factor
      ELSE a.support * b.support - a.factor * b.factor
    END AS estimate
  FROM pairs
  JOIN profiles AS a ON a.id = pairs.a
  -- The outer join prevents the planner from first joining all items of a bin with each other.
  LEFT JOIN profiles AS b ON b.id = pairs.b AND b.size_bin = a.size_bin
),
bounded AS (
  SELECT terms.*, least(greatest(coalesce(terms.estimate, 0), 0), terms.product) AS probability
  FROM terms
)
SELECT
  bounded.*,
  bounded.probability - least(
    least(bounded.tolerance, 0.7) * bounded.probability,
    bounded.tolerance * (bounded.product - bounded.probability)
  ) AS tested_probability
FROM bounded
