-- The rows of lattice/expand_extensions.sql for a search without perfect extensions. Each itemset
-- keeps its id.
SELECT nodes.id, nodes.group_id, list_sort(nodes.items) AS itemset, nodes.length, nodes.count
FROM nodes
