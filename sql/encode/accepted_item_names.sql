-- A row per item and name by which an option may refer to it, as in encode/add_item_roles.sql.
SELECT
  unnest(list_concat($item_aliases, [
    CAST(item_counts.item AS VARCHAR),
    CASE WHEN $ignore_case THEN lower(item_counts.label) ELSE item_counts.label END
  ])) AS name
FROM item_counts
