-- A row for each of a group's 100 largest baskets that have at least $min_size rows.
WITH ranked AS (
  SELECT baskets.group_key, baskets.tid,
    row_number() OVER (PARTITION BY baskets.group_key ORDER BY baskets.size DESC, baskets.tid)
      AS position
  FROM baskets
  WHERE baskets.size >= $min_size
)
SELECT ranked.* FROM ranked WHERE ranked.position <= 100
