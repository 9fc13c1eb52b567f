-- Lower bounds on the itemsets with at least `count` baskets that a level leads to.
-- Each itemset of a prefix class misses some baskets of the parent. An itemset stays frequent when
-- it is combined with any subset of the most frequent itemsets of its class, as long as their
-- cumulative loss does not exceed its slack: its count minus min_count.
WITH losses AS (
  SELECT
    frequent.parent,
    frequent.item,
    frequent.min_count,
    frequent.count - frequent.min_count AS slack,
    row_number() OVER by_count - 1 AS predecessor_count,
    sum(frequent.parent_count - frequent.count) OVER by_count AS cumulative_loss
  FROM frequent
  WINDOW by_count AS (
    PARTITION BY frequent.parent
    ORDER BY frequent.count DESC, frequent.item ROWS UNBOUNDED PRECEDING
  )
),
-- Sorted together, so that a running count gives the number of losses within each slack.
events AS (
  SELECT losses.*, losses.cumulative_loss AS amount, 1 AS is_loss
  FROM losses
  WHERE losses.cumulative_loss <= losses.slack
  UNION ALL
  SELECT losses.*, losses.slack AS amount, 0 AS is_loss FROM losses
),
slack_sizes AS (
  SELECT events.item, events.min_count, events.is_loss,
    least(events.predecessor_count, sum(events.is_loss) OVER (
      PARTITION BY events.parent
      ORDER BY events.amount, events.is_loss DESC ROWS UNBOUNDED PRECEDING
    )) AS size
  FROM events
),
bounds AS (
  SELECT items.group_id, CAST(slack_sizes.size AS BIGINT) AS size, slack_sizes.min_count AS count
  FROM slack_sizes
  JOIN items ON items.id = slack_sizes.item
  WHERE slack_sizes.is_loss = 0
)
SELECT bounds.group_id, bounds.size, $max_bound_length - $length AS max_chosen, bounds.count
FROM bounds
WHERE bounds.size > 0
UNION ALL
SELECT bounds.group_id, count(*), 1, min(bounds.count) FROM bounds GROUP BY bounds.group_id
