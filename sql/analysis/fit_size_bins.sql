-- A row per group and size bin, with the solution of f * (S - f) = margin for each item, where S is
-- the sum of the items' factors f. The solution has one unknown: `share`, which is f / S of the
-- item with the largest margin. The share of any other item is the smaller root of
-- x * (1 - x) = ratio * share * (1 - share), where `ratio` is its margin over the largest one.
-- The shares sum to 1 where `total` is 1. Each iteration keeps a sixteenth of the interval.
-- `concentration` is the Herfindahl index of the items' variances.
WITH RECURSIVE margins AS (
  SELECT supports.group_id, supports.size_bin, supports.margin, count(*) AS item_count,
    max(supports.support * (1 - supports.support)) AS variance,
    max(supports.margin) OVER (PARTITION BY supports.group_id, supports.size_bin) AS max_margin
  FROM supports
  WHERE supports.margin > 0 AND supports.group_id IN (SELECT items.group_id FROM items)
  GROUP BY supports.group_id, supports.size_bin, supports.margin
),
bins AS (
  SELECT
    margins.group_id,
    margins.size_bin,
    margins.max_margin,
    1 / greatest(sum(margins.item_count * margins.margin) / margins.max_margin - 1, 1 + 1e-12)
      AS max_share,
    sum(margins.item_count * margins.variance * margins.variance)
      / greatest(power(sum(margins.item_count * margins.variance), 2), 1e-100) AS concentration
  FROM margins
  GROUP BY margins.group_id, margins.size_bin, margins.max_margin
),
iterations AS (
  SELECT bins.group_id, bins.size_bin, 0 AS depth, bins.max_share AS share,
    bins.max_share / 32 AS width
  FROM bins
  UNION ALL
  SELECT totals.group_id, totals.size_bin, totals.depth + 1 AS depth,
    coalesce(min(CASE WHEN totals.total >= 1 - 1e-12 THEN totals.x END), totals.share) AS share,
    totals.width / 16 AS width
  FROM (
    SELECT points.group_id, points.size_bin, points.depth, points.share, points.width, points.x,
      points.x * sum(
        (margins.item_count * margins.margin / margins.max_margin
          - CASE WHEN margins.margin = margins.max_margin THEN 1 ELSE 0 END)
        * 2 / (1 + sqrt(greatest(
          0, 1 - 4 * margins.margin / margins.max_margin * points.x * (1 - points.x)
        )))
      ) AS total
    FROM (
      SELECT iterations.*, iterations.share - iterations.width * offsets.position AS x
      FROM iterations
      CROSS JOIN (SELECT unnest(generate_series(1, 15)) AS position) AS offsets
      WHERE iterations.depth < 7
    ) AS points
    JOIN margins ON margins.group_id = points.group_id AND margins.size_bin = points.size_bin
    GROUP BY points.group_id, points.size_bin, points.depth, points.share, points.width, points.x
  ) AS totals
  GROUP BY totals.group_id, totals.size_bin, totals.depth, totals.share, totals.width
)
SELECT bins.group_id, bins.size_bin, bins.max_margin, bins.concentration, iterations.share
FROM bins
JOIN iterations ON iterations.group_id = bins.group_id AND iterations.size_bin = bins.size_bin
WHERE iterations.depth = 7
