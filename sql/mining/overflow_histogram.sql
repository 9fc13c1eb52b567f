-- A histogram row per group that has a lower bound above $max_ranked, at the count for which the
-- bound holds. An itemset and `size` others of its class are frequent in every combination. If the
-- length limit excludes some combinations, only those of the most numerous length are counted.
WITH choices AS (
  SELECT bounds.*, least(bounds.max_chosen, bounds.size >> 1) AS chosen
  FROM bounds
  WHERE bounds.max_chosen > 1
)
SELECT choices.group_id, max(choices.count) AS count,
  1e100 AS itemset_count, 0e0 AS ranked_count, 0e0 AS rule_count
FROM choices
WHERE CASE
  WHEN choices.size <= choices.max_chosen THEN (choices.size + 1) * ln(2e0)
  ELSE lgamma(choices.size + 1) - lgamma(choices.chosen + 1)
    - lgamma(choices.size - choices.chosen + 1)
END > ln($max_ranked + 0.5e0)
GROUP BY choices.group_id
