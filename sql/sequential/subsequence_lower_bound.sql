-- One row: a lower bound on the number of frequent patterns in long sequences, without gap
-- constraints. `ways` counts the distinct subsequences of each length, with one item per step, by
-- the event at which they end earliest. Their total is the sum of the counts of all such patterns.
-- An infrequent pattern adds less than `min_count` to that sum, and the rest is from frequent ones.
WITH RECURSIVE long_sequences AS (
  SELECT steps.sequence_id, max(steps.weight) AS weight
  FROM steps
  WHERE $is_unconstrained
  GROUP BY steps.sequence_id
  HAVING max(steps.step) >= 63
),
events AS (
  SELECT DISTINCT items.group_id, steps.sequence_id, steps.step, steps.item, long_sequences.weight
  FROM steps
  JOIN long_sequences ON long_sequences.sequence_id = steps.sequence_id
  JOIN items ON items.id = steps.item
),
ways AS (
  SELECT events.*, 1 AS length, CAST(CASE
    WHEN events.step = min(events.step) OVER (PARTITION BY events.sequence_id, events.item) THEN 1
    ELSE 0 END AS DOUBLE) AS way_count
  FROM events
  UNION ALL
  SELECT s.group_id, s.sequence_id, s.step, s.item, s.weight, s.length + 1 AS length,
    s.earlier_count - coalesce(
      lag(s.earlier_count) OVER (PARTITION BY s.sequence_id, s.item ORDER BY s.step), 0
    ) AS way_count
  FROM (
    SELECT ways.*,
      sum(ways.way_count) OVER (PARTITION BY ways.sequence_id ORDER BY ways.step)
        - sum(ways.way_count) OVER (PARTITION BY ways.sequence_id, ways.step) AS earlier_count
    FROM ways
    WHERE ways.length < least(coalesce($max_length, 5), 5)
  ) AS s
),
totals AS (
  SELECT ways.group_id, ways.length, sum(ways.way_count * ways.weight) AS total_count,
    count(DISTINCT ways.item) AS item_count
  FROM ways
  GROUP BY ways.group_id, ways.length
),
bounds AS (
  SELECT
    (totals.total_count - (groups.min_count - 1) * power(totals.item_count, totals.length))
      / greatest((SELECT sum(s.weight) FROM long_sequences AS s) - groups.min_count + 1, 1)
      AS pattern_count
  FROM totals
  JOIN groups ON groups.id = totals.group_id
)
SELECT CAST(floor(least(greatest(max(bounds.pattern_count), 0), 1e13)) AS BIGINT) AS pattern_count
FROM bounds
