-- A row for each of the $item_limit most frequent items, over all groups. An item without an exact
-- count gets an upper bound from its row count, which includes duplicate rows.
SELECT
  item_counts.item,
  CAST(sum(coalesce(exact_counts.count, least(item_counts.row_count, groups.min_count - 1)))
    AS BIGINT) AS basket_count,
  count(exact_counts.count) = count(*) AS is_exact
FROM item_counts
JOIN groups ON groups.group_key = item_counts.group_key
LEFT JOIN exact_counts
  ON exact_counts.group_key = item_counts.group_key AND exact_counts.item = item_counts.item
WHERE item_counts.item IS NOT NULL AND NOT item_counts.is_excluded
GROUP BY item_counts.item
ORDER BY basket_count DESC, item_counts.item
LIMIT $item_limit
