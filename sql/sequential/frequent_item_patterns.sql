-- A row per frequent item, as a pattern with the columns of frequent_patterns.sql.
SELECT
  items.id,
  items.group_id,
  items.group_id AS parent,
  items.group_id AS suffix,
  items.id AS item,
  TRUE AS starts_step,
  1 AS length,
  1 AS step_count,
  1 AS last_step_size,
  CAST(NULL AS INT) AS antecedent,
  items.id AS consequent,
  [items.id] AS items,
  [1] AS step_numbers,
  CAST(NULL AS INT[]) AS subsequence_ids,
  counts.count
FROM counts
JOIN items ON items.id = counts.id
JOIN groups ON groups.id = items.group_id
WHERE counts.count >= groups.min_count
