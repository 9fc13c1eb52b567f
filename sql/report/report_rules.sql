-- A row per rule, with its group id. `id` ranks the most confident rule of every itemset first, and
-- then by phi, which is high only for an association that is both strong and frequent.
WITH grouped AS (
  SELECT
    report_groups.apriori_group_id AS group_id,
    report_groups.apriori_basket_count AS basket_count,
    rules.antecedent,
    rules.consequent,
    list_sort(list_concat(rules.antecedent, rules.consequent)) AS itemset,
    rules.count,
    rules.antecedent_count,
    rules.consequent_count,
    CAST($value AS DOUBLE) AS value
  FROM rules
  JOIN report_groups ON $group_condition
),
ranked AS (
  SELECT
    rules.*,
    array_length(rules.itemset, 1) AS length,
    coalesce($phi, 0) AS phi,
    row_number() OVER (
      PARTITION BY rules.group_id, rules.itemset ORDER BY rules.antecedent_count, rules.antecedent
    ) AS rank_in_itemset
  FROM grouped AS rules
)
SELECT
  row_number() OVER (
    ORDER BY ranked.rank_in_itemset, ranked.phi DESC, ranked.group_id DESC, ranked.antecedent,
      ranked.consequent
  ) AS id,
  ranked.*
FROM ranked
