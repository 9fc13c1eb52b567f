-- One row: the number of empty rule sides and NULL items, a non-numeric metric value, the number
-- of duplicate rules, the number of groups, and the number of items that also occur in the data.
WITH sides AS (
  SELECT rules.antecedent AS side FROM rules UNION ALL SELECT rules.consequent FROM rules
),
members AS (SELECT unnest(sides.side) AS member FROM sides),
distinct_rules AS (SELECT DISTINCT rules.group_key, rules.antecedent, rules.consequent FROM rules)
SELECT
  (SELECT count(*) FROM sides WHERE coalesce(array_length(sides.side, 1), 0) = 0)
    + (SELECT count(*) FROM members WHERE members.member IS NULL) AS invalid_count,
  (SELECT min(rules.invalid_value) FROM rules) AS invalid_value,
  (SELECT count(*) FROM rules) - (SELECT count(*) FROM distinct_rules) AS duplicate_count,
  (SELECT count(DISTINCT rules.group_key) FROM rules) AS group_count,
  (SELECT count(*) FROM item_counts WHERE item_counts.item IN (SELECT members.member FROM members))
    AS shared_item_count
