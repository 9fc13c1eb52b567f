-- A page row per rule, with its evidence. `position` ranks the significant rules first, then the
-- best rule of each itemset, and then by phi with the null model's expected count, so that neither
-- a best seller nor a large basket makes a rule lead.
WITH flagged AS (
  SELECT
    rules.*,
    significant.id IS NOT NULL AS is_significant,
    productive.id IS NOT NULL AS is_headline,
    coalesce((rules.count - rules.expected_count) * rules.basket_count / nullif(sqrt(
      CAST(rules.antecedent_count AS DOUBLE) * (rules.basket_count - rules.antecedent_count)
        * rules.consequent_count * (rules.basket_count - rules.consequent_count)
    ), 0), 0) AS score
  FROM rules
  LEFT JOIN significant ON significant.id = rules.id
  LEFT JOIN productive ON productive.id = rules.id
),
ranked AS (
  SELECT
    flagged.*,
    row_number() OVER (
      PARTITION BY flagged.itemset_id
      ORDER BY flagged.is_significant DESC, flagged.is_headline DESC, flagged.id
    ) > 1 AS is_variant
  FROM flagged
)
SELECT
  row_number() OVER (
    ORDER BY rules.is_significant DESC, rules.is_variant, floor(rules.score * 1e6) DESC, rules.id
  ) AS position,
  rules.keep_rank, rules.group_id, rules.antecedent, rules.consequent, rules.count,
  rules.antecedent_count, rules.consequent_count AS base_count, rules.basket_count AS base_total,
  rules.expected_count, rules.is_significant, rules.is_headline,
  $optional_columns
FROM ranked AS rules
