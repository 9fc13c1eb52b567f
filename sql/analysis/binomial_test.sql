-- A row per pair, with the logarithm of its p-value: the binomial probability of at most `count`
-- hits. The terms decrease from `count` downward, and the sum omits those that are below double
-- precision.
WITH terms AS (
  SELECT
    pairs.*,
    unnest(generate_series(
      greatest(0, pairs.count - CAST(30 + 10 * sqrt(pairs.expected) AS BIGINT)), pairs.count
    )) AS hits
  FROM pairs
)
SELECT
  terms.a, terms.b, terms.count AS pair_count, terms.trials, terms.expected, terms.tested_mean,
  terms.log_alpha,
  least(0, terms.log_mass + ln(sum(exp(greatest(-60,
    lgamma(terms.count + 1) + lgamma(terms.trials - terms.count + 1)
    - lgamma(terms.hits + 1) - lgamma(terms.trials - terms.hits + 1)
    + (terms.hits - terms.count) * ln(terms.probability / (1 - terms.probability))
  ))))) AS log_p
FROM terms
GROUP BY terms.a, terms.b, terms.count, terms.trials, terms.expected, terms.tested_mean,
  terms.log_alpha, terms.log_mass
