-- A row per candidate pair, with its count (possibly 0) and an upper bound on its expected count.
-- Each basket of the rarer item is one trial. `log_alpha` is the logarithm of $alpha after a
-- Bonferroni correction for all pairs of the group's m items.
SELECT
  a.id AS a,
  b.id AS b,
  coalesce(observed_counts.count, 0) AS count,
  least(a.row_count, b.row_count) AS trials,
  CASE
    WHEN $alpha < 1
      THEN ln($alpha / (CAST(distinct_item_counts.item_count AS DOUBLE)
        * (distinct_item_counts.item_count - 1) / 2))
    ELSE 0
  END AS log_alpha,
  least(a.norm * b.norm, a.row_count, b.row_count) AS expected,
  least(a.norm * b.norm, a.row_count, b.row_count) AS tested_mean
FROM candidates
JOIN items AS a ON a.id = candidates.parent
JOIN items AS b ON b.id = candidates.item
JOIN distinct_item_counts ON distinct_item_counts.id = a.group_id
LEFT JOIN observed_counts
  ON observed_counts.a = candidates.parent AND observed_counts.b = candidates.item
