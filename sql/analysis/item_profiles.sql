-- A row per candidate item and bin of basket sizes, with its factor; see analysis/fit_size_bins.sql.
-- `tolerance` is the bin's allowance for model error. It is small unless a few items dominate.
SELECT
  items.id,
  supports.size_bin,
  supports.basket_count,
  supports.support,
  coalesce(CASE
    WHEN supports.margin = fits.max_margin THEN sqrt(fits.max_margin * fits.share / (1 - fits.share))
    ELSE 2 * supports.margin * sqrt(fits.share * (1 - fits.share) / fits.max_margin) / (
      1 + sqrt(greatest(0, 1 - 4 * supports.margin / fits.max_margin * fits.share * (1 - fits.share)))
    )
  END, 0) AS factor,
  least(2, 9 * coalesce(fits.concentration, 0))
    * CASE WHEN supports.size_bin = 2 THEN 0.1 ELSE 1 END AS tolerance
FROM items
JOIN supports ON supports.item = items.profile_id
LEFT JOIN fits ON fits.group_id = supports.group_id AND fits.size_bin = supports.size_bin
