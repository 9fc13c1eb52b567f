-- A row per frequent pattern of the next level.
--   parent, item, starts_step: the pattern is `parent` plus `item`, in a new step or in the last.
--   suffix: the pattern without its first item.
--   items, step_numbers: parallel lists of its items and their steps, numbered from 1.
--   subsequence_ids: its patterns from subsequences.sql.
--   antecedent, consequent: the pattern without its last step, and that step alone.
WITH subsequence_lists AS (
  SELECT subsequences.parent, subsequences.suffix, array_agg(subsequences.id) AS ids
  FROM subsequences
  GROUP BY subsequences.parent, subsequences.suffix
),
numbered AS (
  SELECT
    CAST($last_id + row_number() OVER () AS INT) AS id,
    counted.parent,
    counted.suffix,
    counted.item,
    counted.starts_step,
    counted.count
  FROM counted
  JOIN frequent AS p ON p.id = counted.parent
  JOIN groups ON groups.id = p.group_id
  WHERE counted.count >= groups.min_count
)
SELECT
  numbered.id,
  p.group_id,
  numbered.parent,
  numbered.suffix,
  numbered.item,
  numbered.starts_step,
  p.length + 1 AS length,
  p.step_count + CAST(numbered.starts_step AS INT) AS step_count,
  CASE WHEN numbered.starts_step THEN 1 ELSE p.last_step_size + 1 END AS last_step_size,
  CASE WHEN numbered.starts_step THEN p.id ELSE p.antecedent END AS antecedent,
  CASE WHEN numbered.starts_step OR p.step_count > 1 THEN q.consequent ELSE numbered.id END
    AS consequent,
  list_concat(p.items, [numbered.item]) AS items,
  list_concat(p.step_numbers, [p.step_count + CAST(numbered.starts_step AS INT)]) AS step_numbers,
  subsequence_lists.ids AS subsequence_ids,
  numbered.count
FROM numbered
JOIN frequent AS p ON p.id = numbered.parent
JOIN frequent AS q ON q.id = numbered.suffix
LEFT JOIN subsequence_lists
  ON subsequence_lists.parent = numbered.parent AND subsequence_lists.suffix = numbered.suffix
