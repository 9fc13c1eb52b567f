-- A row per saved pattern, prefix of one and step of one, in each group that it applies to, with
-- the columns of frequent_patterns.sql that a lookup needs. A saved pattern with an item that its
-- group lacks is omitted. `is_saved` marks the saved patterns themselves.
WITH encoded AS (
  SELECT DISTINCT saved.pattern_number, groups.id AS group_id, saved.step_number, items.id AS item
  FROM saved
  JOIN groups ON $in_group
  LEFT JOIN items ON items.group_id = groups.id AND CAST(items.item AS VARCHAR) = $item_text
),
lengths AS (
  SELECT encoded.pattern_number, encoded.group_id, max(encoded.step_number) AS step_count
  FROM encoded
  GROUP BY encoded.pattern_number, encoded.group_id
  HAVING count(encoded.item) = count(*)
),
complete AS (
  SELECT lengths.*, unnest(generate_series(1, lengths.step_count)) AS last_step FROM lengths
),
ranges AS (
  SELECT complete.*, 1 AS first_step FROM complete
  UNION
  SELECT complete.*, complete.last_step FROM complete
),
lists AS (
  SELECT
    r.pattern_number,
    r.group_id,
    r.first_step,
    r.last_step,
    r.first_step = 1 AND r.last_step = max(r.step_count) AS is_saved,
    list_in_order(e.item, e.step_number * 4294967296 + e.item) AS items,
    list_in_order(e.step_number - r.first_step + 1, e.step_number) AS step_numbers
  FROM ranges AS r
  JOIN encoded AS e ON e.pattern_number = r.pattern_number AND e.group_id = r.group_id
  WHERE e.step_number BETWEEN r.first_step AND r.last_step
  GROUP BY r.pattern_number, r.group_id, r.first_step, r.last_step
),
numbered AS (
  SELECT lists.*, dense_rank() OVER (ORDER BY lists.items, lists.step_numbers) AS id FROM lists
)
SELECT
  p.id,
  p.group_id,
  array_length(p.items, 1) AS length,
  a.id AS antecedent,
  c.id AS consequent,
  p.items,
  p.step_numbers,
  bool_or(p.is_saved) AS is_saved
FROM numbered AS p
JOIN numbered AS c
  ON c.pattern_number = p.pattern_number AND c.group_id = p.group_id
  AND c.first_step = p.last_step AND c.last_step = p.last_step
LEFT JOIN numbered AS a
  ON a.pattern_number = p.pattern_number AND a.group_id = p.group_id
  AND a.first_step = p.first_step AND a.last_step = p.last_step - 1
GROUP BY p.id, p.group_id, a.id, c.id, p.items, p.step_numbers
