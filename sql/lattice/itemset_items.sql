-- A row per item of each requested itemset, rarest first. An item that is not in the data has no
-- row, so the intersection for its itemset never reaches the itemset's length.
WITH elements AS (
  SELECT itemsets.id, itemsets.group_id, itemsets.length, unnest(itemsets.itemset) AS item
  FROM itemsets
)
SELECT
  elements.id,
  elements.length,
  items.id AS item,
  CAST(row_number() OVER (PARTITION BY elements.id ORDER BY items.id) AS INT) AS position
FROM elements
JOIN items ON items.item = elements.item AND items.group_id = elements.group_id
