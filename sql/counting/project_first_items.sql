-- The projection on each first item of the joinable pairs: a row per distinct set of partners in
-- the baskets of that item.
SELECT masks.id, CAST(sum(masks.weight) AS BIGINT) AS weight, masks.mask_0
FROM masks
GROUP BY masks.id, masks.mask_0
