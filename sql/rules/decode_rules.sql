-- A row per rule, with its items and the four counts from which every measure is computed.
SELECT
  splits.itemset_id,
  splits.antecedent_id,
  splits.consequent_id,
  a.group_id,
  a.itemset AS antecedent,
  c.itemset AS consequent,
  a.length + c.length AS length,
  splits.count,
  a.count AS antecedent_count,
  c.count AS consequent_count,
  groups.basket_count
FROM splits
JOIN lattice AS a ON a.id = splits.antecedent_id
JOIN lattice AS c ON c.id = splits.consequent_id
JOIN groups ON groups.id = a.group_id
WHERE NOT EXISTS (
  SELECT 1
  FROM subsets
  WHERE $limits_antecedents
    AND subsets.id = splits.antecedent_id
    AND NOT subsets.may_be_antecedent
)
