-- A row per item that may be frequent. Its id represents the item until the results are decoded.
-- Ids ascend with frequency, which keeps the prefix classes of the join small. Required items come
-- last, for mining/filter_required_classes.sql. Bits are numbered in the opposite direction, so
-- the items that can follow an item are those with lower bits.
WITH numbered AS (
  SELECT
    CAST(row_number() OVER (
      ORDER BY
        groups.id,
        item_counts.is_required,
        CASE WHEN $uses_optimizations THEN item_counts.row_count ELSE 0 END,
        item_counts.item
    ) AS INT) AS id,
    groups.id AS group_id,
    item_counts.group_key,
    item_counts.item,
    item_counts.row_count,
    item_counts.matches_containing,
    item_counts.may_be_antecedent,
    item_counts.may_be_consequent,
    item_counts.is_required
  FROM item_counts
  JOIN groups ON groups.group_key = item_counts.group_key
  WHERE item_counts.item IS NOT NULL
    AND NOT item_counts.is_excluded
    AND (item_counts.row_count >= groups.min_count OR NOT $uses_optimizations)
    AND (item_counts.may_be_antecedent OR item_counts.may_be_consequent OR NOT $rule_items_only)
)
SELECT numbered.*, max(numbered.id) OVER (PARTITION BY numbered.group_id) - numbered.id AS bit
FROM numbered
