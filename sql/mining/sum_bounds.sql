-- One row: the sum of the lower bounds plus $known_count, and the group with the largest sum.
-- A bound stands for every way to choose from 1 to `max_chosen` elements out of `size`.
-- Choosing up to 64 already exceeds any limit, and that cap keeps the sum finite.
WITH distinct_bounds AS (
  SELECT bounds.group_id, bounds.size, bounds.max_chosen, count(*) AS multiplicity
  FROM bounds
  GROUP BY bounds.group_id, bounds.size, bounds.max_chosen
),
terms AS (
  SELECT distinct_bounds.group_id, distinct_bounds.size, distinct_bounds.multiplicity,
    unnest(generate_series(1, least(distinct_bounds.size, distinct_bounds.max_chosen, 64)))
      AS chosen
  FROM distinct_bounds
),
totals AS (
  SELECT
    terms.group_id,
    sum(terms.multiplicity * round(exp(least(
      lgamma(terms.size + 1) - lgamma(terms.chosen + 1) - lgamma(terms.size - terms.chosen + 1),
      100
    )))) AS total
  FROM terms
  GROUP BY terms.group_id
)
SELECT
  CAST(coalesce(sum(totals.total), 0) + $known_count AS DOUBLE) AS total,
  (SELECT totals.group_id FROM totals ORDER BY totals.total DESC, totals.group_id DESC LIMIT 1)
    AS group_id
FROM totals
