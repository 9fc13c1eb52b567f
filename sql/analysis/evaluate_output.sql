-- The result of `evaluate`: a row per group. Both methods are tested on the same baskets, so the
-- 95% interval is Bonett and Price's for paired proportions: Wald's, with one win and one loss added.
WITH rates AS (
  SELECT
    hit_counts.*,
    CAST(hit_counts.hits - hit_counts.popularity_hits AS DOUBLE) / (hit_counts.basket_count + 2)
      AS difference,
    CAST(hit_counts.hits + hit_counts.popularity_hits - 2 * hit_counts.shared_hits + 2 AS DOUBLE)
      / (hit_counts.basket_count + 2) AS discordant_rate
  FROM hit_counts
),
estimates AS (
  SELECT
    rates.*,
    1.959963984540054e0 * sqrt(
      (rates.discordant_rate - rates.difference * rates.difference) / (rates.basket_count + 2)
    ) AS margin
  FROM rates
)
SELECT
  $group_columns,
  coalesce(estimates.basket_count, 0) AS baskets,
  coalesce(estimates.hits, 0) AS hits,
  CAST(estimates.hits AS DOUBLE) / estimates.basket_count AS hit_rate,
  coalesce(estimates.popularity_hits, 0) AS popularity_hits,
  CAST(estimates.popularity_hits AS DOUBLE) / estimates.basket_count AS popularity_hit_rate,
  CAST(estimates.covered_count AS DOUBLE) / estimates.basket_count AS coverage,
  CASE WHEN estimates.basket_count > 0
    THEN greatest(-1, estimates.difference - estimates.margin) END
    AS difference_low,
  CASE WHEN estimates.basket_count > 0 THEN least(1, estimates.difference + estimates.margin) END
    AS difference_high
FROM groups
LEFT JOIN estimates ON estimates.group_key = groups.group_key
