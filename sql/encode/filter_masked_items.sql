-- The rows of encode/items.sql, selected from the larger set of items that have a bit in the
-- masks.
SELECT items.*
FROM items
JOIN groups ON groups.id = items.group_id
WHERE items.row_count >= groups.min_count
  AND (items.may_be_antecedent OR items.may_be_consequent OR NOT $rule_items_only)
