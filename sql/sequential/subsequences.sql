-- A row per joined pattern and inner item. `id` is the pattern without that item, or NULL if that is
-- infrequent. Removing the first or last item gives one of the join's inputs, which are frequent.
-- Under `max_gap` a whole step is never removed, because the resulting gap may exceed it.
WITH shortened AS (
  SELECT
    joined.parent,
    joined.suffix,
    joined.item,
    joined.starts_step,
    unnest(p.subsequence_ids) AS subsequence_parent
  FROM joined
  JOIN frequent AS p ON p.id = joined.parent
  UNION ALL
  SELECT joined.parent, joined.suffix, joined.item, joined.starts_step OR p.starts_step, p.parent
  FROM joined
  JOIN frequent AS p ON p.id = joined.parent
  WHERE p.length > 1 AND ($max_gap IS NULL OR NOT (joined.starts_step AND p.starts_step))
)
SELECT
  shortened.parent,
  shortened.suffix,
  shortened.subsequence_parent,
  shortened.starts_step,
  frequent.id
FROM shortened
LEFT JOIN frequent
  ON frequent.parent = shortened.subsequence_parent
  AND frequent.item = shortened.item
  AND frequent.starts_step = shortened.starts_step
