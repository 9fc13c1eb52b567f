-- A row per item, with the rate at which a basket of a given size contains it with probability
-- 1 - exp(-rate * size), such that its expected count equals its count.
-- Newton's method runs on the logarithm of the expected number of baskets without the item. That
-- function is convex and nearly linear, so the rate rises from 0 to the solution in a few steps.
WITH RECURSIVE totals AS (
  SELECT bands.group_id, sum(bands.basket_count) AS basket_count FROM bands GROUP BY bands.group_id
),
iterations AS (
  SELECT
    items.id,
    items.group_id,
    greatest(totals.basket_count - sum(band_counts.count), 1e-6) AS miss_count,
    CAST(0 AS DOUBLE) AS rate,
    CAST(1 AS DOUBLE) AS increment
  FROM items
  JOIN band_counts ON band_counts.id = items.id
  JOIN totals ON totals.group_id = items.group_id
  GROUP BY items.id, items.group_id, totals.basket_count
  UNION ALL
  SELECT steps.id, steps.group_id, steps.miss_count, steps.rate + steps.increment AS rate,
    steps.increment
  FROM (
    SELECT terms.id, terms.group_id, terms.miss_count, terms.rate,
      ln(sum(terms.misses) / terms.miss_count) * sum(terms.misses)
        / sum(terms.misses * terms.size) AS increment
    FROM (
      SELECT iterations.id, iterations.group_id, iterations.miss_count, iterations.rate, bands.size,
        bands.basket_count * exp(-least(iterations.rate * bands.size, 200)) AS misses
      FROM iterations
      JOIN bands ON bands.group_id = iterations.group_id
      WHERE iterations.increment > 1e-7 * iterations.rate
    ) AS terms
    GROUP BY terms.id, terms.group_id, terms.miss_count, terms.rate
  ) AS steps
)
SELECT iterations.id, iterations.group_id, max(iterations.rate) AS rate
FROM iterations
GROUP BY iterations.id, iterations.group_id
