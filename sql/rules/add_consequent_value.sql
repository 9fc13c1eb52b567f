-- The rules, with the value of their consequent's items in the baskets that contain the rule.
WITH elements AS (
  SELECT rules.itemset_id, rules.consequent_id, rules.group_id, unnest(rules.consequent) AS item
  FROM rules
),
totals AS (
  SELECT elements.itemset_id, elements.consequent_id,
    CAST(coalesce(sum(range_values.value), 0) AS DOUBLE) AS consequent_value
  FROM elements
  JOIN items ON items.item = elements.item AND items.group_id = elements.group_id
  LEFT JOIN range_values ON range_values.id = elements.itemset_id AND range_values.item = items.id
  GROUP BY elements.itemset_id, elements.consequent_id
)
SELECT rules.*, totals.consequent_value
FROM rules
JOIN totals ON totals.itemset_id = rules.itemset_id AND totals.consequent_id = rules.consequent_id
