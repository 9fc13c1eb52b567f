-- A row per rule, with the lattice ids of its itemset and its sides, for the significance tests.
SELECT rules.*, itemsets.id AS itemset_id, antecedents.id AS antecedent_id,
  consequents.id AS consequent_id
FROM rules
LEFT JOIN lattice AS antecedents
  ON antecedents.group_id = rules.group_id AND antecedents.itemset = rules.antecedent
LEFT JOIN lattice AS consequents
  ON consequents.group_id = rules.group_id AND consequents.itemset = rules.consequent
LEFT JOIN lattice AS itemsets
  ON itemsets.group_id = rules.group_id AND itemsets.itemset = rules.itemset
