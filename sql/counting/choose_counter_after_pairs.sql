-- One row: whether projection is cheaper than covers from level 3, and the mask width in bits.
-- For each triple, covers read one row per 512 baskets of its first item. Projection tests each
-- distinct remainder of the baskets of its first two items.
-- Building covers costs $position_cost more per first item and basket than building a projection.
WITH classes AS (
  SELECT
    CAST(count(*) AS DOUBLE) AS pair_count,
    max(joinable_pairs.bit) + 1 AS mask_bits,
    max(joinable_pairs.parent_count) AS basket_count,
    avg(joinable_pairs.count) AS mean_count
  FROM joinable_pairs
  GROUP BY joinable_pairs.parent
),
costs AS (
  SELECT
    coalesce(max(classes.mask_bits), 0) AS mask_bits,
    sum(classes.pair_count * classes.pair_count / 2 * ceil(classes.basket_count / 512)) AS covers,
    sum(
      least(classes.basket_count, power(2, least(classes.pair_count, 40))) * classes.pair_count
      + least(classes.mean_count, power(2, least(classes.pair_count / 2, 40)))
        * classes.pair_count * classes.pair_count / 2
    ) AS projection,
    sum(classes.basket_count) AS position_count
  FROM classes
)
SELECT
  costs.mask_bits,
  costs.mask_bits <= $max_mask_bits
    AND ($counter = 'projection' OR $counter = 'auto'
      AND coalesce(
        costs.covers > $small_cover_rows AND costs.projection < $cover_row_cost * costs.covers
          OR costs.projection < $position_cost * costs.position_count, FALSE
      )) AS uses_projection
FROM costs
