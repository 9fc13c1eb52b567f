-- One row: a lower bound on the number of frequent patterns, or 0 under a gap or length constraint.
-- If `min_count` sequences share a prefix, all its subsequences are frequent. With one item per
-- step, n distinct items give 2^n - 1 subsequences, and n changes of item give at least 1.6^n.
WITH first_items AS (
  SELECT steps.sequence_id, steps.step, min(steps.item) AS item, max(steps.weight) AS weight
  FROM steps
  WHERE steps.step < 63 AND $is_unconstrained AND coalesce($max_length, 63) >= 63
  GROUP BY steps.sequence_id, steps.step
),
linked AS (
  SELECT
    first_items.*,
    lag(first_items.item) OVER (PARTITION BY first_items.sequence_id ORDER BY first_items.step)
      AS previous_item
  FROM first_items
),
prefixes AS (
  SELECT
    list_in_order(linked.item, linked.step) AS items,
    min(linked.item) AS item,
    max(linked.weight) AS weight,
    greatest(
      power(CAST(2 AS DOUBLE), count(DISTINCT linked.item)) - 1,
      power(CAST(1.6 AS DOUBLE), count(CASE WHEN linked.item <> linked.previous_item THEN 1 END))
    ) AS pattern_count
  FROM linked
  GROUP BY linked.sequence_id
  HAVING count(*) >= 16
),
frequent_prefixes AS (
  SELECT max(prefixes.pattern_count) AS pattern_count
  FROM prefixes
  JOIN items ON items.id = prefixes.item
  JOIN groups ON groups.id = items.group_id
  GROUP BY prefixes.items
  HAVING sum(prefixes.weight) >= max(groups.min_count)
)
SELECT
  CAST(floor(least(coalesce(max(frequent_prefixes.pattern_count), 0), 1e13)) AS BIGINT)
    AS pattern_count
FROM frequent_prefixes
