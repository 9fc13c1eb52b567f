-- A row per pair, with its cluster-robust statistic: the sum of the units' residuals over the root
-- of their sum of squares. A residual is the expected minus the observed count of `b` in the
-- unit's baskets that contain `a`.
WITH binned_items AS (
  SELECT items.id, basket_bins.size_bin, unit_items.*
  FROM unit_items
  JOIN items ON items.profile_id = unit_items.item
  JOIN basket_bins ON basket_bins.basket = unit_items.basket
),
units AS (
  SELECT probabilities.a, probabilities.b, min(a_rows.copies) AS copies,
    sum(a_rows.weight * (
      probabilities.tested_probability / probabilities.support
      - CASE WHEN b_rows.id IS NULL THEN 0 ELSE 1 END
    )) AS residual
  FROM probabilities
  JOIN binned_items AS a_rows
    ON a_rows.id = probabilities.a AND a_rows.size_bin = probabilities.size_bin
  LEFT JOIN binned_items AS b_rows ON b_rows.id = probabilities.b AND b_rows.basket = a_rows.basket
  GROUP BY probabilities.a, probabilities.b, a_rows.unit
)
SELECT
  units.a,
  units.b,
  sum(units.residual) / sqrt(greatest(sum(units.residual * units.residual / units.copies), 1e-12))
    AS z
FROM units
GROUP BY units.a, units.b
