-- The basket lists as the input of encode/number_baskets.sql. A list stands for its `tid`.
SELECT 0 AS group_key, basket_lists.items AS tid, basket_lists.weight FROM basket_lists
