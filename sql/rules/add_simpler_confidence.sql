-- The rules, with the highest confidence of a simpler rule. With $non_redundant, only the rules
-- whose confidence exceeds it.
SELECT rules.*, simpler.confidence AS simpler_confidence
FROM rules
JOIN simpler ON simpler.itemset = rules.itemset_id AND simpler.antecedent = rules.antecedent_id
WHERE NOT $non_redundant
  OR CAST(rules.count AS DOUBLE) / rules.antecedent_count > coalesce(simpler.confidence, -1)
