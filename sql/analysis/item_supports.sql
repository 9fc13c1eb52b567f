-- A row per item and bin of basket sizes, with the item's support among the bin's baskets.
-- `margin` is the sum, over the item's partners, of the term that analysis/fit_size_bins.sql
-- factorizes: the joint probability in bin 2, and the negated covariance in the larger bins.
WITH bin_totals AS (
  SELECT basket_bins.group_id, basket_bins.size_bin,
    CAST(CASE WHEN $uses_basket_sizes THEN sum(basket_bins.weight) ELSE min(groups.basket_count) END
      AS DOUBLE) AS basket_count
  FROM basket_bins
  JOIN groups ON groups.id = basket_bins.group_id
  GROUP BY basket_bins.group_id, basket_bins.size_bin
),
counts AS (
  SELECT contents.item, basket_bins.group_id, basket_bins.size_bin,
    CAST(sum(contents.weight) AS BIGINT) AS count
  FROM contents
  JOIN basket_bins ON basket_bins.basket = contents.basket
  GROUP BY contents.item, basket_bins.group_id, basket_bins.size_bin
),
supports AS (
  SELECT counts.*, bin_totals.basket_count, counts.count / bin_totals.basket_count AS support
  FROM counts
  JOIN bin_totals ON bin_totals.group_id = counts.group_id AND bin_totals.size_bin = counts.size_bin
)
SELECT
  supports.*,
  CASE supports.size_bin
    WHEN 0 THEN 0
    WHEN 2 THEN supports.support
    ELSE supports.support * (1 - supports.support)
  END AS margin
FROM supports
