-- Each row with its item as text, plus a copy for each ancestor of the item.
-- The ancestors of an excluded item are not added.
SELECT basket_items.group_key, basket_items.tid, $carried_columns, $item_as_text AS item
FROM basket_items
UNION ALL
SELECT basket_items.group_key, basket_items.tid, $carried_columns, ancestry.ancestor
FROM basket_items
JOIN ancestry ON ancestry.item = CAST(basket_items.item AS VARCHAR) AND ancestry.is_leaf
WHERE NOT coalesce(list_contains($exclude, ancestry.item), FALSE)
