-- A lower bound per itemset: the rules that are certain to reach min_confidence.
-- If the most frequent item alone is a confident antecedent, every antecedent is. If only the
-- least frequent item is, every antecedent that contains that item is.
WITH members AS (
  SELECT selected.id, selected.group_id, selected.length, selected.count,
    unnest(selected.itemset) AS member
  FROM selected
),
singles AS (
  SELECT lattice.group_id, lattice.itemset[1] AS member, lattice.count
  FROM lattice
  WHERE lattice.length = 1
)
SELECT
  members.group_id,
  CASE
    WHEN CAST(members.count AS DOUBLE) / max(singles.count) >= $min_confidence THEN members.length
    ELSE members.length - 1
  END AS size,
  least(members.length - 1, coalesce($max_consequent, members.length)) AS max_chosen
FROM members
JOIN singles ON singles.group_id = members.group_id AND singles.member = members.member
GROUP BY members.id, members.group_id, members.length, members.count
HAVING CAST(members.count AS DOUBLE) / min(singles.count) >= $min_confidence
