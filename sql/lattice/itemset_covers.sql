-- A row per requested itemset and block of 512 baskets: the baskets that contain all of its items.
-- Items are intersected from the rarest, so empty blocks are removed early.
WITH RECURSIVE partial AS (
  SELECT itemset_items.id, itemset_items.length, itemset_items.position, covers.block,
    covers.weight,
    covers.w0, covers.w1, covers.w2, covers.w3, covers.w4, covers.w5, covers.w6, covers.w7
  FROM itemset_items
  JOIN covers ON covers.id = itemset_items.item
  WHERE itemset_items.position = 1 AND covers.block BETWEEN $first_block AND $last_block
  UNION ALL
  SELECT intersections.*
  FROM (
    SELECT
      partial.id,
      partial.length,
      itemset_items.position,
      partial.block,
      partial.weight,
      partial.w0 & covers.w0 AS w0,
      partial.w1 & covers.w1 AS w1,
      partial.w2 & covers.w2 AS w2,
      partial.w3 & covers.w3 AS w3,
      partial.w4 & covers.w4 AS w4,
      partial.w5 & covers.w5 AS w5,
      partial.w6 & covers.w6 AS w6,
      partial.w7 & covers.w7 AS w7
    FROM partial
    JOIN itemset_items
      ON itemset_items.id = partial.id AND itemset_items.position = partial.position + 1
    -- An outer join prevents a planner from joining the covers of a block to each other first.
    LEFT JOIN covers
      ON covers.id = itemset_items.item
      AND covers.block = partial.block
      AND covers.weight = partial.weight
      AND covers.block BETWEEN $first_block AND $last_block
  ) AS intersections
  WHERE coalesce(
    intersections.w0 | intersections.w1 | intersections.w2 | intersections.w3
    | intersections.w4 | intersections.w5 | intersections.w6 | intersections.w7, 0
  ) <> 0
)
SELECT partial.* FROM partial WHERE partial.position = partial.length
