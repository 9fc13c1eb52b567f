-- A row per frequent itemset: a node plus any subset of its perfect extensions, which do not
-- change the count. Extensions are selected from left to right, so each subset is produced once.
-- The recursion starts with all extensions and removes some, which keeps the list sorted. If the
-- node with all extensions would be too long, it starts with none and adds some.
-- Rows get new ids. Only the empty itemset keeps the id of its group.
WITH RECURSIVE extension_items AS MATERIALIZED (
  SELECT
    nodes.id,
    unnest(nodes.extensions) AS item,
    unnest(generate_series(1, array_length(nodes.extensions, 1))) AS position
  FROM nodes
  WHERE nodes.length < $max_search_length
),
start_rows AS (
  SELECT nodes.*, nodes.length + array_length(nodes.extensions, 1) <= $max_search_length
    AS is_removing
  FROM nodes
),
expanded AS (
  SELECT
    start_rows.id,
    start_rows.group_id,
    CAST(
      start_rows.length + CASE WHEN start_rows.is_removing
        THEN array_length(start_rows.extensions, 1) ELSE 0 END
      AS INT
    ) AS length,
    start_rows.count,
    list_sort(
      CASE WHEN start_rows.is_removing
        THEN list_concat(start_rows.items, start_rows.extensions) ELSE start_rows.items END
    ) AS itemset,
    start_rows.is_removing,
    0 AS position
  FROM start_rows
  UNION ALL
  SELECT
    expanded.id,
    expanded.group_id,
    expanded.length + CASE WHEN expanded.is_removing THEN -1 ELSE 1 END AS length,
    expanded.count,
    CASE
      WHEN expanded.is_removing THEN array_remove(expanded.itemset, extension_items.item)
      ELSE list_sort(list_append(expanded.itemset, extension_items.item))
    END AS itemset,
    expanded.is_removing,
    CAST(extension_items.position AS INT) AS position
  FROM expanded
  JOIN extension_items ON extension_items.id = expanded.id
    AND extension_items.position > expanded.position
  WHERE expanded.is_removing OR expanded.length < $max_search_length
)
SELECT
  CASE WHEN expanded.length = 0
    THEN expanded.group_id ELSE CAST(row_number() OVER () AS INT) END AS id,
  expanded.group_id,
  expanded.itemset,
  expanded.length,
  expanded.count
FROM expanded
