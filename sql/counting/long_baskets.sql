-- A row per basket whose pairs are cheaper to count by covers than to list, with its position in
-- those covers. Positions are negative, so that their blocks differ from all others.
-- A group's longest baskets qualify while their total weight is below min_count, because every
-- frequent pair then occurs in another basket too. Baskets with a large share of the group's items
-- qualify if they repay testing all pairs, and are too few to slow down the later levels.
WITH group_sizes AS (
  SELECT items.group_id, CAST(count(*) AS DOUBLE) AS item_count FROM items GROUP BY items.group_id
),
ranked AS (
  SELECT
    basket_lists.basket,
    basket_lists.weight,
    CAST(basket_lists.size AS DOUBLE) * basket_lists.size / 2 AS occurrences,
    groups.id AS group_id,
    group_sizes.item_count * group_sizes.item_count / 2 AS pair_count,
    sum(basket_lists.weight) OVER by_size < least(groups.min_count, 512) AS is_below_threshold,
    basket_lists.size >= $min_dense_item_share * group_sizes.item_count
      AND count(*) OVER by_size <= $max_dense_basket_share * groups.basket_count AS is_dense
  FROM basket_lists
  JOIN items ON items.id = basket_lists.item
  JOIN groups ON groups.id = items.group_id
  JOIN group_sizes ON group_sizes.group_id = items.group_id
  WHERE basket_lists.size >= $min_long_basket_size
  WINDOW by_size AS (
    PARTITION BY groups.id ORDER BY basket_lists.size DESC, basket_lists.basket
    ROWS UNBOUNDED PRECEDING
  )
),
measured AS (
  SELECT ranked.*,
    sum(CASE WHEN ranked.is_dense THEN ranked.occurrences END) OVER (PARTITION BY ranked.group_id)
      >= $min_dense_occurrences_per_pair * ranked.pair_count AS is_repaid
  FROM ranked
),
selected AS (
  SELECT measured.*, sum(measured.occurrences) OVER () AS total_occurrences
  FROM measured
  WHERE measured.is_below_threshold OR measured.is_dense AND measured.is_repaid
)
SELECT
  selected.basket,
  selected.weight,
  CAST(-row_number() OVER (ORDER BY selected.group_id, selected.weight, selected.basket) AS INT)
    AS position
FROM selected
-- Below this share the covers cost more than they save.
WHERE selected.total_occurrences >= $min_long_basket_share * $pair_occurrences
