-- One row: whether the sparse start is cheaper, whether to merge identical baskets, and the sizes
-- behind both decisions.
-- Costs are in cover words read. The dense start reads one word per 64 baskets for every pair of
-- items, plus 16 per pair. The sparse start costs 3 per occurrence of a pair, 12 per row, and
-- 500,000 for its additional statements.
-- Beyond one block of 512 baskets, the dense start also has longer covers at every later level.
-- Their number is estimated from the triples that would be frequent if items co-occurred 1.5 times
-- as often as by chance.
-- The effect of merging identical baskets is estimated from one fingerprint in sixteen.
-- Each CTE is read once, because Spark would recompute it for every reader.
WITH size_counts AS (
  SELECT
    CAST(basket_lists.size AS DOUBLE) AS size,
    CASE WHEN (basket_lists.fingerprint & 15) = 0 THEN basket_lists.fingerprint END AS sampled,
    count(*) AS multiplicity,
    CAST(sum(basket_lists.weight) AS DOUBLE) AS weight
  FROM basket_lists
  GROUP BY basket_lists.size, CASE WHEN (basket_lists.fingerprint & 15) = 0
    THEN basket_lists.fingerprint END
),
sparse AS (
  SELECT
    coalesce(sum(size_counts.multiplicity * size_counts.size * (size_counts.size - 1) / 2), 0)
      AS pair_occurrences,
    coalesce(sum(size_counts.weight * size_counts.size * (size_counts.size - 1) / 2), 0)
      AS weighted_occurrences,
    coalesce(sum(size_counts.multiplicity * size_counts.size), 0) AS row_count,
    CAST(coalesce(sum(size_counts.multiplicity), 0) AS BIGINT) AS basket_count,
    coalesce(max(size_counts.size), 0) AS max_basket_size,
    16 * coalesce(sum(CASE WHEN size_counts.sampled IS NOT NULL
      THEN size_counts.size * size_counts.size END), 0)
      AS merged_squares
  FROM size_counts
),
bands AS (
  SELECT
    items.group_id,
    floor(3 * ln(items.row_count + 1)) AS band,
    CAST(count(*) AS DOUBLE) AS item_count,
    least(avg(items.row_count) / (min(groups.basket_count) + 1), 1) AS support,
    min(groups.basket_count) AS basket_count,
    min(groups.min_count) AS min_count
  FROM items
  JOIN groups ON groups.id = items.group_id
  GROUP BY items.group_id, floor(3 * ln(items.row_count + 1))
),
classes AS (
  SELECT a.item_count, a.support, a.basket_count,
    sum(CASE WHEN b.band = a.band THEN (b.item_count - 1) / 2 ELSE b.item_count END)
      AS later_item_count,
    sum(CASE
      WHEN 1.5 * a.support * b.support * a.basket_count < a.min_count OR $max_search_length <= 2
        THEN 0
      WHEN b.band = a.band THEN b.item_count / 2
      ELSE b.item_count
    END) AS partner_count
  FROM bands AS a
  JOIN bands AS b ON b.group_id = a.group_id AND b.band >= a.band
  GROUP BY a.group_id, a.band, a.item_count, a.support, a.basket_count
)
SELECT
  CASE
    WHEN $strategy <> 'auto' THEN $strategy = 'sparse'
    WHEN $counter = 'projection' THEN TRUE -- projection can then start only from pairs
    ELSE coalesce(sum(
      classes.item_count * (
        16 * classes.later_item_count
        + least(classes.basket_count, sparse.basket_count) / 64 * classes.later_item_count
        + 2 * classes.partner_count * classes.partner_count * (1 - classes.support)
          * greatest(least(classes.basket_count, sparse.basket_count) - 512, 0) / 64
      )
    ), 0)
      > 3 * sparse.pair_occurrences + 12 * sparse.row_count + 500000
  END AS is_sparse,
  $uses_optimizations
    AND sparse.row_count >= $min_rows_to_merge
    AND sparse.merged_squares < $max_merged_share * (2 * sparse.pair_occurrences + sparse.row_count)
    AS is_repetitive,
  least(coalesce(sum(classes.item_count * classes.later_item_count), 0), sparse.pair_occurrences)
    AS max_distinct_pairs,
  sparse.pair_occurrences,
  sparse.weighted_occurrences,
  sparse.row_count,
  sparse.max_basket_size,
  sparse.basket_count,
  (SELECT coalesce(min(groups.min_count), 1) FROM groups) AS lowest_min_count,
  (SELECT count(*) + 1 FROM items) AS id_limit
FROM sparse
LEFT JOIN classes ON TRUE
GROUP BY sparse.pair_occurrences, sparse.row_count, sparse.basket_count, sparse.max_basket_size,
  sparse.merged_squares, sparse.weighted_occurrences
