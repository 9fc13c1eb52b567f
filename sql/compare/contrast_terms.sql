-- The terms of four linear forms per contrast, for sum_unit_squares.sql. A unit has h hits in t
-- trials of the group, and h0 in t0 of the baseline. T and T0 are the sums of t and t0 over all
-- units, and p is the pooled hit rate.
--   form 1, the score:     (h - p * t) / T - (h0 - p * t0) / T0
--   form 2, the residual:  h + h0 - p * (t + t0)
--   form 3, the size:      t + t0
--   form 4, the imbalance: t / T - t0 / T0
WITH rates AS (
  SELECT
    contrasts.*,
    CAST(contrasts.hits + contrasts.baseline_hits AS DOUBLE)
      / (contrasts.trials + contrasts.baseline_trials) AS p,
    1e0 / contrasts.trials AS own_share,
    -1e0 / contrasts.baseline_trials AS baseline_share
  FROM contrasts
  WHERE contrasts.trials > 0 AND contrasts.baseline_trials > 0
)
SELECT
  rates.id,
  rates.group_id,
  rates.trials_id AS test_id,
  unnest([1, 1, 2, 2, 3, 4]) AS form,
  unnest([
    rates.itemset_id, rates.trials_id, rates.itemset_id, rates.trials_id, rates.trials_id,
    rates.trials_id
  ]) AS itemset_id,
  unnest([rates.own_share, -rates.p * rates.own_share, 1e0, -rates.p, 1e0, rates.own_share])
    AS own_factor,
  unnest([
    rates.baseline_share, -rates.p * rates.baseline_share, 1e0, -rates.p, 1e0, rates.baseline_share
  ]) AS baseline_factor
FROM rates
