-- The result rows that a page holds, in the order `keep_rank`: the five best rows of each item in
-- each role and of each group, and then the others by `id`. An item's best row has `keep_rank` 0,
-- so no limit removes it.
WITH ranks AS (
  SELECT
    row_items.id,
    row_number() OVER (PARTITION BY row_items.item, row_items.role ORDER BY row_items.id) AS tier
  FROM row_items
  UNION ALL
  SELECT results.id, 1 + row_number() OVER (PARTITION BY results.group_id ORDER BY results.id)
  FROM results
),
tiers AS (SELECT ranks.id, least(min(ranks.tier), 6) AS tier FROM ranks GROUP BY ranks.id),
numbered AS (
  SELECT
    tiers.id,
    CASE WHEN tiers.tier = 1 THEN 0 ELSE row_number() OVER (ORDER BY tiers.tier, tiers.id) END
      AS keep_rank
  FROM tiers
)
SELECT results.*, numbered.keep_rank
FROM results
JOIN numbered ON numbered.id = results.id
WHERE numbered.keep_rank <= $row_limit
