-- One row: the number of two-item patterns that the frequent items can form.
WITH group_sizes AS (SELECT count(*) AS item_count FROM frequent GROUP BY frequent.group_id)
SELECT CAST(coalesce(sum(
  group_sizes.item_count * group_sizes.item_count
  + CASE WHEN $has_multi_item_steps
    THEN group_sizes.item_count * (group_sizes.item_count - 1) // 2 ELSE 0 END
), 0) AS BIGINT) AS join_count
FROM group_sizes
