-- One row: the number of candidate pairs.
SELECT CAST(coalesce(sum(items.last_id - items.first_partner_id + 1), 0) AS BIGINT) AS pair_count
FROM items
