-- The itemsets that can be part of a result. Every result contains a required item, and required
-- items have the highest ids, so only a prefix class with a required last item is kept.
-- A required item is never marked as a perfect extension, because it must stay in its class.
WITH marked AS (
  SELECT itemsets.*, items.is_required AND $orders_required_last AS is_required
  FROM itemsets
  JOIN items ON items.id = itemsets.item
)
SELECT
  marked.id,
  marked.parent,
  marked.prefix,
  marked.item,
  marked.bit,
  marked.fingerprint,
  marked.count,
  marked.parent_count,
  marked.min_count,
  marked.is_extension AND NOT marked.is_required AS is_extension
FROM marked
WHERE NOT $orders_required_last
  OR marked.parent IN (SELECT marked.parent FROM marked WHERE marked.is_required)
