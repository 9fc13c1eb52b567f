-- The rows of `basket_items`, with NULL for an item that is a missing-value marker if $is_enabled.
-- DuckDB only.
SELECT basket_items.* REPLACE (
  CASE
    WHEN NOT $is_enabled THEN basket_items.item
    WHEN NOT regexp_full_match(CAST(basket_items.item AS VARCHAR), $marker_pattern)
      THEN basket_items.item
  END AS item
)
FROM basket_items
