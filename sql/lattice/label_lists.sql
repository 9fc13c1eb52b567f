-- A row per itemset, with the label of each item in order. An item without a label is its own
-- label.
WITH members AS (
  SELECT
    lattice.id,
    unnest(lattice.itemset) AS member,
    unnest(generate_series(1, lattice.length)) AS position
  FROM lattice
)
SELECT
  members.id,
  list_in_order(coalesce(labels.value, CAST(members.member AS VARCHAR)), members.position) AS labels
FROM members
LEFT JOIN labels ON labels.item = CAST(members.member AS VARCHAR)
GROUP BY members.id
