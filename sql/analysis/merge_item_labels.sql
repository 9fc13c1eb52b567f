-- A row per labelled item. A label from the source takes precedence over one from the saved rules.
WITH saved_labels AS (
  SELECT unnest(input_rules.antecedent) AS item, unnest(input_rules.antecedent_labels) AS value
  FROM input_rules
  UNION ALL
  SELECT unnest(input_rules.consequent) AS item, unnest(input_rules.consequent_labels) AS value
  FROM input_rules
),
all_labels AS (
  SELECT labels.item, labels.value, CAST(NULL AS VARCHAR) AS saved_value FROM labels
  UNION ALL
  SELECT CAST(saved_labels.item AS VARCHAR), NULL, saved_labels.value
  FROM saved_labels
  WHERE saved_labels.item IS NOT NULL
)
SELECT all_labels.item, coalesce(min(all_labels.value), min(all_labels.saved_value)) AS value
FROM all_labels
GROUP BY all_labels.item
