-- A row per group, with its `by` columns. The prefix prevents collisions with those columns.
SELECT groups.id AS apriori_group_id, groups.basket_count AS apriori_basket_count, $group_columns
FROM groups
