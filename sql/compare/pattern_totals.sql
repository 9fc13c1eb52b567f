-- A row per pattern, with the ids and totals of its itemset, antecedent and consequent.
-- Only $min_lift requires the consequent.
SELECT
  patterns.id,
  patterns.group_ids,
  unions.length,
  unions.id AS itemset_id,
  antecedents.id AS antecedent_id,
  consequents.id AS consequent_id,
  unions.total,
  antecedents.total AS antecedent_total,
  consequents.total AS consequent_total
FROM patterns
LEFT JOIN itemset_totals AS unions ON unions.itemset = patterns.itemset
LEFT JOIN itemset_totals AS antecedents ON antecedents.itemset = patterns.antecedent
LEFT JOIN itemset_totals AS consequents
  ON consequents.itemset = patterns.consequent AND $min_lift IS NOT NULL
