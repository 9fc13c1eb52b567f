-- A row per itemset and item of that itemset, with the subset that omits the item.
-- Every subset of a frequent itemset is frequent, so the subset always exists.
WITH members AS (
  SELECT lattice.id, lattice.group_id, lattice.itemset, lattice.count,
    unnest(lattice.itemset) AS member
  FROM lattice
)
SELECT
  members.id,
  items.id AS item,
  subsets.id AS subset,
  subsets.count AS subset_count,
  subsets.count = members.count AS is_same_count,
  items.may_be_antecedent,
  items.may_be_consequent
FROM members
JOIN items ON items.item = members.member AND (NOT $is_grouped OR items.group_id = members.group_id)
-- Always matches. An outer join prevents a planner from joining items and itemsets by group first.
LEFT JOIN lattice AS subsets
  ON subsets.itemset = array_remove(members.itemset, members.member)
  AND subsets.group_id = members.group_id
