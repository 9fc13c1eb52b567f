-- A row per basket and first item, with the position of the basket among the baskets of that item
-- and weight. A cover then needs only one bit per basket of its rarest item.
-- Each range of baskets has its own range of positions, which starts at $first_position.
SELECT
  first_items.basket,
  first_items.item,
  first_items.weight,
  CAST(
    $first_position + row_number() OVER (PARTITION BY first_items.item, first_items.weight) - 1
    AS INT
  ) AS position
FROM first_items
