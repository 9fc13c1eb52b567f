-- At most one row: a basket with more than one row.
SELECT baskets.size FROM baskets WHERE baskets.size > 1 LIMIT 1
