-- A row per candidate and block of 512 baskets: the baskets that contain both itemsets that were
-- joined to produce the candidate. A block with no bit set has no row.
WITH intersections AS (
  SELECT
    candidates.id,
    a.block,
    a.weight,
    a.w0 & b.w0 AS w0,
    a.w1 & b.w1 AS w1,
    a.w2 & b.w2 AS w2,
    a.w3 & b.w3 AS w3,
    a.w4 & b.w4 AS w4,
    a.w5 & b.w5 AS w5,
    a.w6 & b.w6 AS w6,
    a.w7 & b.w7 AS w7
  FROM candidates
  JOIN covers AS a ON a.id = candidates.parent
  -- An outer join prevents a planner from joining the covers of a block to each other first.
  LEFT JOIN covers AS b
    ON b.id = candidates.sibling AND b.block = a.block AND (b.weight = a.weight OR NOT $has_weights)
)
SELECT intersections.*
FROM intersections
WHERE coalesce(
  intersections.w0 | intersections.w1 | intersections.w2 | intersections.w3 | intersections.w4
  | intersections.w5 | intersections.w6 | intersections.w7, 0
) <> 0
