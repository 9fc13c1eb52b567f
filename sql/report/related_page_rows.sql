-- A page row per item and related item. Items are ordered by the strongest of their pairs, as count
-- times lift with a discount for low counts, and each item's rows by rank.
-- `group_id` is the list of the `by` values.
-- DuckDB only.
WITH pairs AS (
  SELECT
    $group_values AS group_id, [r.item] AS antecedent, [r.related] AS consequent, r.rank, r.count,
    CAST(round(r.count / r.confidence) AS BIGINT) AS antecedent_count,
    r.confidence / r.lift AS base_count, 1 AS base_total, TRUE AS is_headline,
    $optional_columns,
    max(r.count * r.count * r.lift / (r.count + 20)) OVER (PARTITION BY $group_values, r.item)
      AS score
  FROM related AS r
)
SELECT
  row_number() OVER (ORDER BY pairs.score DESC, pairs.group_id, pairs.antecedent, pairs.rank) AS id,
  pairs.*
FROM pairs
