-- A page row per sequence rule, by evidence, and then per pattern, by count. `group_id` is the list
-- of the `by` values.
-- DuckDB only.
WITH parts AS (
  SELECT
    $group_values AS group_id, r.antecedent AS antecedent_steps, [r.consequent] AS consequent_steps,
    r.count, r.antecedent_count, r.consequent_count AS base_count,
    CAST(round(r.count / r.support) AS BIGINT) AS base_total, r.expected_count,
    r.evidence >= 3 AS is_headline, r.evidence_rank
  FROM rules AS r
  UNION ALL BY NAME
  SELECT
    $group_values AS group_id, r.sequence[:0] AS antecedent_steps, r.sequence AS consequent_steps,
    r.count, CAST(round(r.count / r.support) AS BIGINT) AS antecedent_count
  FROM patterns AS r
)
SELECT
  row_number() OVER (
    ORDER BY parts.evidence_rank NULLS LAST, parts.count DESC, parts.consequent_steps, parts.group_id
  ) AS id,
  flatten(parts.antecedent_steps) AS antecedent,
  flatten(parts.consequent_steps) AS consequent,
  parts.* REPLACE (
    CAST(parts.antecedent_steps AS VARCHAR[][]) AS antecedent_steps,
    CAST(parts.consequent_steps AS VARCHAR[][]) AS consequent_steps
  )
FROM parts
