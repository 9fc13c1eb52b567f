-- A row per basket and pair of its items: a first item, and a later item of the basket's list.
-- The pair is one number, because $id_limit exceeds every item id.
WITH partners AS (
  SELECT first_items.basket, first_items.item, first_items.weight,
    unnest(set_above(first_items.items, first_items.item)) AS partner
  FROM first_items
)
SELECT
  partners.item * $id_limit + partners.partner AS pair,
  partners.basket,
  CASE WHEN $has_weights THEN partners.weight ELSE CAST(1 AS TINYINT) END AS weight
FROM partners
WHERE partners.partner > partners.item
