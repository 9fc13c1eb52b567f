-- A row per basket of the partition and each of its top $k distinct items that it does not contain.
-- With $fill, popular items rank after all consequents, at priorities above 2^31. A basket of n
-- items requires at most $k + n of them.
-- `matches` has the antecedents of several items; `single_items` has the others.
WITH contents AS (
  SELECT basket_item_ids.basket, basket_item_ids.item
  FROM basket_item_ids
  WHERE basket_item_ids.basket BETWEEN $first_basket AND $last_basket
),
sizes AS (
  SELECT contents.basket, count(*) AS size FROM contents WHERE $fill GROUP BY contents.basket
),
rank_limit AS (
  SELECT coalesce(max(popular_items.popularity_rank), 0) AS max_rank FROM popular_items
),
fill_ranks AS (
  SELECT
    baskets.basket,
    baskets.group_key,
    unnest(generate_series(1, least($k + coalesce(sizes.size, 0), rank_limit.max_rank)))
      AS popularity_rank
  FROM baskets
  CROSS JOIN rank_limit
  LEFT JOIN sizes ON sizes.basket = baskets.basket
  WHERE $fill AND baskets.basket BETWEEN $first_basket AND $last_basket
),
all_matches AS (
  SELECT matches.id, matches.basket FROM matches
  UNION ALL
  SELECT single_items.id, contents.basket
  FROM contents
  JOIN single_items ON single_items.item = contents.item
),
candidates AS (
  SELECT
    matches.basket,
    ranked_consequents.item_id,
    CAST(ranked_consequents.priority AS BIGINT) AS priority
  FROM all_matches AS matches
  JOIN ranked_consequents ON ranked_consequents.antecedent_id = matches.id
  UNION ALL
  SELECT fill_ranks.basket, popular_items.id, 2147483648 + popular_items.popularity_rank
  FROM fill_ranks
  JOIN popular_items
    ON popular_items.group_key = fill_ranks.group_key
    AND popular_items.popularity_rank = fill_ranks.popularity_rank
),
deduplicated AS (
  SELECT candidates.basket, candidates.item_id, min(candidates.priority) AS priority
  FROM candidates
  GROUP BY candidates.basket, candidates.item_id
),
-- With the priority and the item in one number, DuckDB ranks by a heap of that number alone.
missing AS (
  SELECT
    deduplicated.basket,
    deduplicated.priority * 2147483648 + deduplicated.item_id + 1073741824 AS sort_key
  FROM deduplicated
  LEFT JOIN contents
    ON contents.basket = deduplicated.basket AND contents.item = deduplicated.item_id
  WHERE contents.item IS NULL
),
ranked AS (
  SELECT
    missing.*, row_number() OVER (PARTITION BY missing.basket ORDER BY missing.sort_key) AS rank
  FROM missing
)
SELECT
  ranked.basket,
  ranked.rank,
  CAST(ranked.sort_key % 2147483648 - 1073741824 AS INT) AS item_id,
  ranked.sort_key >> 31 AS priority
FROM ranked
WHERE ranked.rank <= $k
