-- The rows of `related`, with their evidence. The prefix prevents collisions with their columns.
SELECT rules.*, evidence.expected_count AS apriori_expected_count, $customer_column
FROM rules
JOIN report_groups ON $group_condition
JOIN evidence
  ON evidence.group_id = report_groups.apriori_group_id
  AND evidence.item = rules.item AND evidence.related = rules.related
