-- One row: whether to search only the baskets that contain a required item. Itemsets without a
-- required item must then be recounted by covers, which is faster only if few rows remain and
-- there are too many items for projection.
SELECT
  $filtered_row_count <= $max_row_share * $total_row_count
    AND (SELECT count(DISTINCT item_counts.item) FROM item_counts) > $min_item_count
    AS should_filter
