-- A row per group and item of its rules, with the columns of `item_counts`. `row_count` is the
-- item's popularity: the maximum support of an antecedent or consequent that contains the item.
WITH side_items AS (
  SELECT
    rules.group_id,
    CAST(rules.antecedent_count AS DOUBLE) / nullif(rules.basket_count, 0) AS support,
    unnest(rules.antecedent) AS item
  FROM rules
  UNION ALL
  SELECT
    rules.group_id,
    CAST(rules.consequent_count AS DOUBLE) / nullif(rules.basket_count, 0) AS support,
    unnest(rules.consequent) AS item
  FROM rules
)
SELECT
  side_items.group_id AS group_key,
  side_items.item,
  coalesce(max(side_items.support), 0) AS row_count,
  CAST(NULL AS VARCHAR) AS label
FROM side_items
GROUP BY side_items.group_id, side_items.item
