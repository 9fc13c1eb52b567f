-- A row per candidate item, with `clustering`: its correlation between two baskets of one customer,
-- times the root of the mean number of other baskets that a basket's customer has.
-- For independent items, the variance of the pair's count grows by the product of the two values.
WITH unit_sizes AS (
  SELECT baskets.group_key, units.unit, min(units.copies) AS copies,
    CAST(sum(units.weight) AS DOUBLE) AS size
  FROM units
  JOIN baskets ON baskets.basket = units.basket
  GROUP BY baskets.group_key, units.unit
),
totals AS (
  SELECT unit_sizes.group_key, sum(unit_sizes.size) AS basket_count,
    sum(unit_sizes.size * unit_sizes.size / unit_sizes.copies) AS size_squares
  FROM unit_sizes
  GROUP BY unit_sizes.group_key
),
sums AS (
  SELECT unit_counts.item, sum(unit_counts.count) AS count,
    sum(unit_counts.count * unit_counts.count / unit_counts.copies) AS count_squares,
    sum(unit_counts.count * unit_sizes.size / unit_counts.copies) AS cross_products
  FROM unit_counts
  JOIN unit_sizes ON unit_sizes.unit = unit_counts.unit
  GROUP BY unit_counts.item
),
terms AS (
  SELECT items.id, sums.count, sums.count_squares, sums.cross_products, totals.basket_count,
    totals.size_squares, sums.count / totals.basket_count AS support
  FROM items
  JOIN sums ON sums.item = items.profile_id
  JOIN totals ON totals.group_key = items.group_key
)
SELECT
  terms.id,
  greatest(0, coalesce(
    (
      (terms.count_squares - 2 * terms.support * terms.cross_products
        + terms.support * terms.support * terms.size_squares)
      / nullif(terms.count * (1 - terms.support), 0) - 1
    ) / nullif(sqrt(greatest(0, terms.size_squares / terms.basket_count - 1)), 0),
    0
  )) AS clustering
FROM terms
