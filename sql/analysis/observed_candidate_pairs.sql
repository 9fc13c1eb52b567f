-- A row per candidate pair that occurs in some basket, with its count.
SELECT pairs.*
FROM pairs
JOIN items ON items.id = pairs.a
WHERE pairs.b - items.first_partner_id >= 0 AND pairs.b - items.last_id <= 0
