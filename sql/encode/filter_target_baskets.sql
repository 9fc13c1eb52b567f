-- The rows of the baskets that contain an item of the form target=value.
SELECT basket_items.*
FROM basket_items
WHERE EXISTS (
  SELECT 1
  FROM basket_items AS target_rows
  WHERE target_rows.group_key = basket_items.group_key
    AND target_rows.tid = basket_items.tid
    AND starts_with(lower(CAST(target_rows.item AS VARCHAR)), lower($target) || '=')
)
