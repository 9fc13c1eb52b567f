-- A row per distinct pattern, with the ids of the groups in which the search found it.
SELECT
  CAST(row_number() OVER () AS INT) AS id,
  mined_patterns.antecedent,
  mined_patterns.consequent,
  list_sort(list_concat(mined_patterns.antecedent, mined_patterns.consequent)) AS itemset,
  array_agg(mined_patterns.group_id) AS group_ids
FROM mined_patterns
GROUP BY mined_patterns.antecedent, mined_patterns.consequent
