-- The differences, with the pattern's value in the group and in the baseline.
WITH own AS (
  SELECT group_values.id, group_values.group_id, sum(group_values.value) AS value
  FROM group_values
  GROUP BY group_values.id, group_values.group_id
),
totals AS (
  SELECT own.id, sum(own.value) AS value
  FROM own
  LEFT JOIN group_baselines ON group_baselines.id = own.group_id
  WHERE group_baselines.is_baseline OR NOT $has_baseline
  GROUP BY own.id
),
range_values AS (
  SELECT
    differences.id,
    differences.group_id,
    unnest([FALSE, TRUE]) AS is_baseline,
    unnest([
      coalesce(own.value, 0),
      coalesce(totals.value, 0) - CASE WHEN $has_baseline THEN 0 ELSE coalesce(own.value, 0) END
    ]) AS value
  FROM differences
  LEFT JOIN own ON own.id = differences.itemset_id AND own.group_id = differences.group_id
  LEFT JOIN totals ON totals.id = differences.itemset_id
),
sides AS (
  SELECT range_values.id, range_values.group_id, range_values.is_baseline, $total_value AS value
  FROM range_values
  GROUP BY range_values.id, range_values.group_id, range_values.is_baseline
)
SELECT differences.*, own_side.value, baseline_side.value AS baseline_value
FROM differences
JOIN sides AS own_side
  ON own_side.id = differences.id AND own_side.group_id = differences.group_id
  AND NOT own_side.is_baseline
JOIN sides AS baseline_side
  ON baseline_side.id = differences.id AND baseline_side.group_id = differences.group_id
  AND baseline_side.is_baseline
