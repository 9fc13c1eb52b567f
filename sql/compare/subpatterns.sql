-- A row per pattern and subpattern: a rule without one antecedent item, or an itemset without one
-- item. Empty unless $productive.
WITH removals AS (
  SELECT
    patterns.id,
    patterns.itemset,
    patterns.antecedent,
    unnest(CASE WHEN $compares_rules THEN patterns.antecedent ELSE patterns.itemset END)
      AS removed_item
  FROM patterns
  WHERE $productive
)
SELECT
  removals.id,
  array_remove(removals.itemset, removals.removed_item) AS itemset,
  array_remove(removals.antecedent, removals.removed_item) AS antecedent
FROM removals
