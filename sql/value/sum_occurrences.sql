-- COUNT. A row per candidate that is frequent and whose bound reaches min_value, with the columns
-- of counting/candidate_counts.sql and its value. A superset may be absent from a basket, so a
-- negative bound counts as 0. Whether an itemset is maximal depends on supersets of any value.
WITH totals AS (
  SELECT
    occurrences.parent,
    occurrences.item,
    CASE WHEN $is_weighted THEN CAST(sum(occurrences.weight) AS BIGINT) ELSE count(*) END AS count,
    count(*) AS row_count,
    sum(occurrences.value) AS value,
    CASE WHEN $kind = 'maximal' THEN 1e300 ELSE sum(greatest(occurrences.bound, 0)) END AS bound
  FROM occurrences
  GROUP BY occurrences.parent, occurrences.item
)
SELECT
  CAST(CASE WHEN totals.parent < 0 THEN totals.item ELSE $last_id + row_number() OVER () END AS INT)
    AS id,
  totals.parent,
  totals.item,
  items.bit,
  totals.count,
  totals.row_count,
  items.group_id,
  totals.value,
  totals.bound
FROM totals
JOIN items ON items.id = totals.item
JOIN thresholds ON thresholds.group_id = items.group_id
-- A planner might join on plain comparisons.
WHERE totals.count - thresholds.min_count >= 0 AND totals.bound - thresholds.min_value >= 0
