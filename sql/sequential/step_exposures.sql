-- A row per step and consequent length k. `exposure` is the number of sets of k items in the step,
-- so for one item the number of events. `total_exposure` is its running sum within the sequence.
WITH sizes AS (
  SELECT steps.sequence_id, steps.step, max(steps.weight) AS weight, count(*) AS size
  FROM steps
  GROUP BY steps.sequence_id, steps.step
),
factors AS (
  SELECT s.size, c.length, unnest(generate_series(1, c.length)) AS factor
  FROM (SELECT DISTINCT sizes.size FROM sizes) AS s
  CROSS JOIN (SELECT DISTINCT consequents.length FROM consequents) AS c
),
binomials AS (
  SELECT
    factors.size,
    factors.length,
    CASE WHEN factors.size < factors.length THEN 0 ELSE round(exp(sum(
      ln(CAST(greatest(factors.size + 1 - factors.factor, 1) AS DOUBLE) / factors.factor)
    ))) END AS subset_count
  FROM factors
  GROUP BY factors.size, factors.length
)
SELECT
  sizes.sequence_id,
  sizes.step,
  groups.id AS group_id,
  sizes.weight,
  binomials.length,
  CAST(binomials.subset_count AS DOUBLE) AS exposure,
  sum(CAST(binomials.subset_count AS DOUBLE))
    OVER (PARTITION BY sizes.sequence_id, binomials.length ORDER BY sizes.step) AS total_exposure
FROM sizes
JOIN binomials ON binomials.size = sizes.size
JOIN baskets ON baskets.basket = sizes.sequence_id
JOIN groups ON groups.group_key = baskets.group_key
