-- A row per item that has a value in one column, with item and value as text. The catalog takes
-- precedence over the source; within each, the most frequent value wins, then the lowest.
WITH value_counts AS (
  SELECT
    CAST(basket_items.item AS VARCHAR) AS item,
    CAST($source_column AS VARCHAR) AS value,
    2 AS precedence,
    CAST(sum($row_weight) AS BIGINT) AS frequency
  FROM basket_items
  WHERE basket_items.tid IS NOT NULL AND $source_column IS NOT NULL
  GROUP BY basket_items.item, CAST($source_column AS VARCHAR)
  UNION ALL
  SELECT catalog.item, CAST($catalog_column AS VARCHAR), 1, count(*)
  FROM catalog
  WHERE $catalog_column IS NOT NULL
  GROUP BY catalog.item, CAST($catalog_column AS VARCHAR)
),
ranked AS (
  SELECT
    value_counts.item,
    value_counts.value,
    row_number() OVER (
      PARTITION BY value_counts.item
      ORDER BY value_counts.precedence, value_counts.frequency DESC, value_counts.value
    ) AS position
  FROM value_counts
)
SELECT ranked.item, ranked.value FROM ranked WHERE ranked.position = 1
