-- One row: whether the source has rows, but no item of the form target=value.
WITH any_row AS (SELECT 1 AS is_found FROM basket_items LIMIT 1),
target_row AS (
  SELECT 1 AS is_found
  FROM basket_items
  WHERE starts_with(lower(CAST(basket_items.item AS VARCHAR)), lower($target) || '=')
  LIMIT 1
)
SELECT (SELECT count(*) FROM any_row) > (SELECT count(*) FROM target_row) AS is_missing
