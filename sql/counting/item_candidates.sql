-- A row per item, as a candidate that extends the empty itemset of its group.
SELECT items.id, items.group_id AS parent, items.bit FROM items
