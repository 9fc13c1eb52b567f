-- A row per pair whose count is below `expected`, and whose binomial probability mass, a lower
-- bound on the p-value, does not exceed the corrected alpha. The margins allow for rounding errors.
WITH deficits AS (
  SELECT pairs.*, least(pairs.tested_mean / pairs.trials, 1 - 1e-12) AS probability
  FROM pairs
  WHERE pairs.expected >= $min_expected * (1 - 1e-6) AND pairs.count < pairs.expected * (1 - 1e-6)
),
masses AS (
  SELECT
    deficits.*,
    CASE WHEN deficits.probability > 0 THEN
      lgamma(deficits.trials + 1) - lgamma(deficits.count + 1)
      - lgamma(deficits.trials - deficits.count + 1)
      + deficits.count * ln(deficits.probability)
      + (deficits.trials - deficits.count) * ln(1 - deficits.probability)
    END AS log_mass
  FROM deficits
)
SELECT masses.*
FROM masses
WHERE masses.log_mass <= masses.log_alpha
  OR masses.log_alpha = 0
  OR NOT $uses_basket_sizes -- the mass does not bound Fisher's exact test
