-- A row per group, with the size of its baseline: the `baseline` group, or else all other baskets.
-- `baseline_min_count` is the threshold for all other baskets. With $has_automatic_threshold, it is
-- at least the sum of the other groups' thresholds.
WITH flagged AS (
  SELECT
    groups.*,
    baseline.id IS NOT NULL AS is_baseline,
    CASE WHEN groups.min_count <= groups.basket_count THEN groups.min_count ELSE 0 END AS threshold
  FROM groups
  LEFT JOIN baseline ON baseline.id = groups.id
),
totals AS (
  SELECT
    sum(CASE WHEN flagged.is_baseline OR NOT $has_baseline THEN flagged.basket_count ELSE 0 END)
      AS basket_count,
    sum(flagged.threshold) AS threshold_sum
  FROM flagged
),
sizes AS (
  SELECT
    flagged.*,
    CAST(totals.basket_count - CASE WHEN $has_baseline
      THEN 0 ELSE flagged.basket_count END AS BIGINT)
      AS baseline_basket_count,
    CASE WHEN $has_automatic_threshold THEN totals.threshold_sum - flagged.threshold ELSE 0 END
      AS other_threshold_sum
  FROM flagged
  CROSS JOIN totals
)
SELECT
  sizes.id,
  sizes.group_key,
  sizes.basket_count,
  sizes.baseline_basket_count,
  CAST(greatest(
    coalesce($min_count, $min_threshold),
    sizes.other_threshold_sum,
    floor(sizes.baseline_basket_count * CAST(coalesce($min_support, 0) AS DOUBLE))
  ) AS BIGINT) AS baseline_min_count,
  sizes.is_baseline,
  NOT sizes.is_baseline
    AND sizes.basket_count >= $required_evidence_count
    AND sizes.baseline_basket_count > 0 AS is_compared
FROM sizes
