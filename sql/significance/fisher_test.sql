-- The rules, with the logarithm of the p-value of a one-sided Fisher's exact test: the probability
-- of at least this overlap if the two sides were independent.
-- The tail that leads away from the mean is summed, because its terms decrease at least as fast as
-- its first two do. The sum stops where the terms are below the precision of a double.
WITH contingency AS (
  SELECT DISTINCT
    rules.count AS x,
    rules.antecedent_count AS a,
    rules.consequent_count AS c,
    rules.basket_count AS n
  FROM rules
),
sides AS (
  SELECT
    contingency.*,
    CAST(contingency.x AS DOUBLE) * contingency.n > CAST(contingency.a AS DOUBLE) * contingency.c
      AS is_above
  FROM contingency
),
-- The lower tail is the upper tail of the table with the consequent negated.
tails AS (
  SELECT
    sides.*,
    CASE WHEN sides.is_above THEN sides.x ELSE sides.a - sides.x + 1 END AS start,
    CASE WHEN sides.is_above THEN sides.c ELSE sides.n - sides.c END AS b
  FROM sides
),
spans AS (
  SELECT
    tails.*,
    lgamma(tails.start + 1) + lgamma(tails.a - tails.start + 1) + lgamma(tails.b - tails.start + 1)
      + lgamma(tails.n - tails.a - tails.b + tails.start + 1) AS first_term,
    CAST(least(
      least(tails.a, tails.b) - tails.start,
      30 + 10 * sqrt(CAST(tails.a AS DOUBLE) * tails.b / tails.n),
      1 + 45 / greatest(1e-9, ln(
        (tails.start + 1e0) * (tails.n - tails.a - tails.b + tails.start + 1)
        / greatest(1, CAST(tails.a - tails.start AS DOUBLE) * (tails.b - tails.start))
      ))
    ) AS BIGINT) AS span
  FROM tails
  WHERE tails.start <= least(tails.a, tails.b)
),
terms AS (
  SELECT spans.*, unnest(generate_series(spans.start, spans.start + spans.span)) AS k FROM spans
),
sums AS (
  SELECT
    terms.x, terms.a, terms.c, terms.n, terms.is_above,
    lgamma(terms.a + 1) + lgamma(terms.n - terms.a + 1) + lgamma(terms.b + 1)
      + lgamma(terms.n - terms.b + 1) - lgamma(terms.n + 1) - terms.first_term
      -- Summed as decimals, so that the result does not depend on the order of the terms.
      + ln(CAST(sum(CAST(exp(greatest(-60, terms.first_term - (
        lgamma(terms.k + 1) + lgamma(terms.a - terms.k + 1) + lgamma(terms.b - terms.k + 1)
        + lgamma(terms.n - terms.a - terms.b + terms.k + 1)
      ))) AS DECIMAL(18, 16))) AS DOUBLE)) AS log_tail
  FROM terms
  GROUP BY terms.x, terms.a, terms.c, terms.n, terms.is_above, terms.b, terms.first_term
)
SELECT
  rules.*,
  CASE
    WHEN sums.is_above THEN least(sums.log_tail, 0)
    ELSE coalesce(ln(greatest(1e-300, 1 - exp(greatest(-700, coalesce(sums.log_tail, -700))))), 0)
  END AS log_p
FROM rules
LEFT JOIN sums
  ON sums.x = rules.count
  AND sums.a = rules.antecedent_count
  AND sums.c = rules.consequent_count
  AND sums.n = rules.basket_count
