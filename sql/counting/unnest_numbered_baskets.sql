-- The rows of encode/basket_item_ids.sql for the numbered rows of counting/lists_as_baskets.sql.
SELECT baskets.basket, unnest(baskets.tid) AS item, baskets.weight FROM baskets
