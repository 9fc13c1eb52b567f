-- A lower bound per node: the itemsets that its perfect extensions will add.
SELECT
  nodes.group_id,
  array_length(nodes.extensions, 1) AS size,
  $max_search_length - nodes.length AS max_chosen
FROM nodes
