-- A row per pattern length k, with the logarithm of the corrected significance level. As for the
-- `alpha` of `mine`, the correction covers all possible patterns over m items: the
-- C(m, k) * (2^k - 2) rules share alpha / 2^(k-1), and the C(m, k) itemsets share alpha / 2^k.
-- The level is also divided by the number of groups that are large enough to test.
WITH totals AS (
  SELECT
    (
      SELECT count(DISTINCT item_counts.item) FROM item_counts WHERE NOT item_counts.is_excluded
    ) AS item_count,
    (
      SELECT count(*)
      FROM group_baselines
      WHERE group_baselines.is_compared AND group_baselines.basket_count >= $min_evidence_count
    ) AS group_count
),
lengths AS (SELECT DISTINCT itemsets.length AS k FROM itemsets WHERE itemsets.length > 0)
SELECT
  lengths.k AS length,
  ln(CAST($significance_level AS DOUBLE) / greatest(totals.group_count, 1)) - lengths.k * ln(2)
    - CASE WHEN $compares_rules THEN ln(greatest(power(2, lengths.k - 1) - 1, 1)) ELSE 0 END
    - (
      lgamma(totals.item_count + 1) - lgamma(lengths.k + 1)
      - lgamma(totals.item_count - lengths.k + 1)
    ) AS log_alpha
FROM lengths
CROSS JOIN totals
