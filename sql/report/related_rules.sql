-- A row per row of `related`, as a rule. An item's id is also the id of its itemset, and a pair's id
-- lies above all of those.
WITH pairs AS (
  SELECT
    a.group_id, a.id AS antecedent_id, b.id AS consequent_id, rules.item, rules.related, rules.count,
    report_groups.apriori_basket_count AS basket_count, rules.confidence, rules.lift
  FROM rules
  JOIN report_groups ON $group_condition
  JOIN items AS a ON a.group_id = report_groups.apriori_group_id AND a.item = rules.item
  JOIN items AS b ON b.group_id = report_groups.apriori_group_id AND b.item = rules.related
)
SELECT
  pairs.*,
  CAST($item_count + row_number() OVER (ORDER BY pairs.antecedent_id, pairs.consequent_id) AS INT)
    AS itemset_id,
  2 AS length,
  CAST(round(pairs.count / pairs.confidence) AS BIGINT) AS antecedent_count,
  CAST(round(pairs.confidence / pairs.lift * pairs.basket_count) AS BIGINT) AS consequent_count
FROM pairs
