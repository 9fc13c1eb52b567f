-- A row per group, with `min_count` raised to the count of its $top_k-th requested pattern, and
-- above the count of its $overflow_rank-th pattern overall. Either makes the group complete.
-- `is_capped`: the second condition has raised the threshold.
WITH ranked_requested AS (
  SELECT
    requested.group_id,
    requested.count,
    row_number() OVER (PARTITION BY requested.group_id ORDER BY requested.count DESC) AS count_rank
  FROM requested
),
ranked_patterns AS (
  SELECT
    patterns.group_id,
    patterns.count,
    row_number() OVER (PARTITION BY patterns.group_id ORDER BY patterns.count DESC) AS count_rank
  FROM patterns
  WHERE patterns.length <= coalesce($max_length, patterns.length)
)
SELECT
  groups.id,
  groups.group_key,
  groups.basket_count,
  greatest(groups.min_count, coalesce(kth.count, 0), coalesce(excess.count + 1, 0)) AS min_count,
  groups.is_complete OR kth.count IS NOT NULL OR excess.count IS NOT NULL AS is_complete,
  groups.is_capped OR coalesce(excess.count >= groups.min_count, FALSE) AS is_capped
FROM groups
LEFT JOIN ranked_requested AS kth ON kth.group_id = groups.id AND kth.count_rank = $top_k
LEFT JOIN ranked_patterns AS excess
  ON excess.group_id = groups.id AND excess.count_rank = $overflow_rank
