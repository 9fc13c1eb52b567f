-- One row: the number of requested patterns, the groups with fewer than $top_k, and those of them
-- whose threshold was raised because the next lower count has too many patterns.
WITH counts AS (
  SELECT groups.id, groups.is_capped, count(requested.id) AS pattern_count
  FROM groups
  LEFT JOIN requested ON requested.group_id = groups.id
  GROUP BY groups.id, groups.is_capped
)
SELECT
  CAST(coalesce(sum(counts.pattern_count), 0) AS BIGINT) AS pattern_count,
  count(CASE WHEN counts.pattern_count < $top_k THEN 1 END) AS short_group_count,
  count(CASE WHEN counts.pattern_count < $top_k AND counts.is_capped THEN 1 END)
    AS capped_group_count
FROM counts
