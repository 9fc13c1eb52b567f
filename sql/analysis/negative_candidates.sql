-- A row per pair whose expected count may reach `min_expected`, with the columns of a level's
-- candidates, so that the search's constraints can filter the rows.
WITH partners AS (
  SELECT items.id, unnest(generate_series(items.first_partner_id, items.last_id)) AS partner_id
  FROM items
)
SELECT partners.id AS parent, [partners.id] AS prefix, CAST(partners.partner_id AS INT) AS item
FROM partners
