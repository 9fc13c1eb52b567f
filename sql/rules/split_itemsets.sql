-- RULES. A row per confident split of an itemset into antecedent and consequent.
-- All items start in the antecedent and move to the consequent one at a time, in ascending order,
-- so each split is produced once. A move never raises confidence, so a failing split is not
-- extended. `antecedent_link` removes the moved item, and `consequent_link` adds it.
WITH RECURSIVE splits AS (
  SELECT
    selected.id AS itemset_id,
    selected.count,
    selected.id AS antecedent_id,
    selected.group_id AS consequent_id, -- the empty itemset
    0 AS moved_count,
    0 AS last_moved
  FROM selected
  WHERE selected.length > 1
  UNION ALL
  SELECT moves.*
  FROM (
    SELECT
      splits.itemset_id,
      splits.count,
      antecedent_link.subset AS antecedent_id,
      consequent_link.id AS consequent_id,
      splits.moved_count + 1 AS moved_count,
      antecedent_link.item AS last_moved
    FROM splits
    JOIN subsets AS antecedent_link
      ON antecedent_link.id = splits.antecedent_id AND antecedent_link.item > splits.last_moved
    -- Always matches. An outer join is evaluated after the confidence test.
    LEFT JOIN subsets AS consequent_link
      ON consequent_link.subset = splits.consequent_id
      AND consequent_link.item = antecedent_link.item
    WHERE antecedent_link.subset > 0 -- the empty itemset has a negative id
      AND antecedent_link.may_be_consequent
      AND splits.moved_count < coalesce($max_consequent, splits.moved_count + 1)
      AND CAST(splits.count AS DOUBLE) / antecedent_link.subset_count >= $min_confidence
    LIMIT $row_limit
  ) AS moves
)
SELECT splits.itemset_id, splits.count, splits.antecedent_id, splits.consequent_id
FROM splits
WHERE splits.moved_count > 0
LIMIT $row_limit
