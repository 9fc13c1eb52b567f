-- A row per group and itemset, as a rule with an empty antecedent, whose confidence is the
-- itemset's support.
SELECT
  itemsets.group_id,
  list_after(itemsets.itemset, itemsets.length) AS antecedent,
  itemsets.itemset AS consequent
FROM itemsets
