-- A row per antecedent and item that it recommends, with the measures of the best such rule.
-- `priority` is unique, and 1 for the best row.
WITH consequent_items AS (
  SELECT
    antecedents.id AS antecedent_id,
    rules.group_id,
    rules.antecedent,
    rules.confidence,
    rules.lift,
    rules.measure,
    rules.rank_score,
    unnest(rules.consequent) AS item
  FROM rules
  JOIN antecedents ON antecedents.group_id = rules.group_id
    AND antecedents.itemset = rules.antecedent
),
ranked AS (
  SELECT
    consequent_items.*,
    row_number() OVER (
      PARTITION BY consequent_items.antecedent_id, consequent_items.item
      ORDER BY
        consequent_items.rank_score DESC, consequent_items.confidence DESC,
        consequent_items.lift DESC
    ) AS rule_rank
  FROM consequent_items
)
SELECT
  CAST(row_number() OVER (
    ORDER BY ranked.rank_score DESC, ranked.confidence DESC, ranked.lift DESC, ranked.item,
      array_length(ranked.antecedent, 1), ranked.antecedent
  ) AS INT) AS priority,
  ranked.antecedent_id,
  recommendable_items.id AS item_id,
  ranked.confidence,
  ranked.lift,
  ranked.measure,
  ranked.antecedent
FROM ranked
JOIN recommendable_items
  ON recommendable_items.group_id = ranked.group_id AND recommendable_items.item = ranked.item
WHERE ranked.rule_rank = 1
