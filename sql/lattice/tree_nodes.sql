-- A row per itemset of the tree that is not a perfect extension, and per empty itemset, as a list
-- of the source's items. `extensions` are the perfect extensions of the node and of its ancestors.
WITH RECURSIVE extensions AS (
  SELECT tree.parent, array_agg(items.item) AS items
  FROM tree
  JOIN items ON items.id = tree.item
  WHERE tree.is_extension
  GROUP BY tree.parent
),
branches AS MATERIALIZED (
  SELECT tree.id, tree.parent, tree.count, items.item, extensions.items AS extensions
  FROM tree
  JOIN items ON items.id = tree.item
  LEFT JOIN extensions ON extensions.parent = tree.id
  WHERE NOT tree.is_extension
),
no_items AS (
  SELECT coalesce(array_agg(items.item), empty_list()) AS items FROM items WHERE FALSE
),
paths AS (
  SELECT
    groups.id,
    groups.id AS group_id,
    0 AS length,
    groups.basket_count AS count,
    no_items.items,
    coalesce(extensions.items, no_items.items) AS extensions
  FROM groups
  CROSS JOIN no_items
  LEFT JOIN extensions ON extensions.parent = groups.id
  UNION ALL
  SELECT
    branches.id,
    paths.group_id,
    paths.length + 1 AS length,
    branches.count,
    list_append(paths.items, branches.item) AS items,
    CASE
      WHEN branches.extensions IS NULL THEN paths.extensions
      ELSE list_concat(paths.extensions, branches.extensions)
    END AS extensions
  FROM paths
  JOIN branches ON branches.parent = paths.id
)
SELECT paths.* FROM paths
