-- The rules, with `known_value`: NULL if `value` is NULL in every source row of the rule's items.
SELECT rules.*, CASE WHEN known.id IS NOT NULL THEN rules.value END AS known_value
FROM rules
LEFT JOIN (
  SELECT DISTINCT range_values.id FROM range_values WHERE range_values.value IS NOT NULL
) AS known ON known.id = rules.itemset_id
