-- A row per rule, with its position `evidence_rank` on a first screen.
--   evidence: the signed root of the binomial deviance of `count` from `expected_count`, which is
--     approximately a z-score. It is positive if the rule is likelier than usual.
--   is_repeat: an item of the consequent is also in the antecedent.
-- The order is: other rules with strong evidence; the three strongest repeats with strong evidence;
-- other rules that are likelier than usual; all remaining rules.
WITH scored AS (
  SELECT
    rules.*,
    list_has_any(a.items, c.items) AS is_repeat,
    a.items AS antecedent_items,
    a.step_numbers AS antecedent_steps,
    c.items AS consequent_items,
    sign(rules.adjusted_lift - 1) * sqrt(2 * greatest(0,
      rules.count * ln(rules.adjusted_lift) + (rules.antecedent_count - rules.count) * ln(
        greatest(CAST(rules.antecedent_count - rules.count AS DOUBLE), 1e-9)
          / greatest(rules.antecedent_count - rules.expected_count, 1e-9)
      )
    )) AS evidence
  FROM rules
  JOIN patterns AS a ON a.id = rules.antecedent
  JOIN patterns AS c ON c.id = rules.consequent
),
numbered AS (
  SELECT
    scored.*,
    row_number() OVER (
      ORDER BY floor(scored.evidence * 1e6) DESC, array_length(scored.antecedent_items, 1),
        scored.antecedent_items, scored.antecedent_steps, scored.consequent_items
    ) AS position
  FROM scored
),
tiered AS (
  SELECT
    numbered.*,
    CASE
      WHEN numbered.evidence >= 3 AND NOT numbered.is_repeat THEN 1
      WHEN numbered.evidence >= 3 AND row_number() OVER (
        PARTITION BY numbered.group_id, numbered.is_repeat ORDER BY numbered.position
      ) <= 3 THEN 2
      WHEN numbered.evidence > 0 AND NOT numbered.is_repeat THEN 3
      ELSE 4
    END AS tier
  FROM numbered
)
SELECT tiered.*, row_number() OVER (ORDER BY tiered.tier, tiered.position) AS evidence_rank
FROM tiered
