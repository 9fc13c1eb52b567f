-- The itemsets of level 1 for each group's $item_count most valuable items. Required items and
-- other items are ranked separately, so that a result can form.
WITH ranked AS (
  SELECT counts.id,
    row_number() OVER (
      PARTITION BY counts.group_id, items.is_required ORDER BY counts.value DESC, counts.id
    ) AS position
  FROM counts
  JOIN items ON items.id = counts.id
)
SELECT frequent.*
FROM frequent
WHERE frequent.id IN (SELECT ranked.id FROM ranked WHERE ranked.position <= $item_count)
