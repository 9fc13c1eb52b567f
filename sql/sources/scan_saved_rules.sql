-- One row per saved rule, with its items cast to the item type of the data.
-- A metric that is missing, or that the call does not need, is NULL. `saved_measure` is the column
-- that `rank_by` names. `invalid_value` quotes a metric value that is not a number.
SELECT
  $group_key AS group_key,
  $antecedent AS antecedent,
  $consequent AS consequent,
  $antecedent_labels AS antecedent_labels,
  $consequent_labels AS consequent_labels,
  $confidence AS confidence,
  $lift AS lift,
  $support AS support,
  $count AS count,
  $antecedent_count AS antecedent_count,
  $consequent_count AS consequent_count,
  $saved_measure AS saved_measure,
  $invalid_value AS invalid_value
FROM source
WHERE $is_not_blank
