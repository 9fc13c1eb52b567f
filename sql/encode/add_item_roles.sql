-- The item counts, with the roles that the options allow each item. An option may name an item by
-- its label. If any item `is_required`, every result contains at least one such item.
WITH named AS (
  SELECT
    item_counts.*,
    list_concat($item_aliases, [
      CAST(item_counts.item AS VARCHAR),
      coalesce( -- on Spark, a NULL in the list would make every failed match NULL
        CASE WHEN $ignore_case THEN lower(item_counts.label) ELSE item_counts.label END,
        CAST(item_counts.item AS VARCHAR)
      )
    ]) AS names,
    starts_with(lower(CAST(item_counts.item AS VARCHAR)), lower(CAST($target AS VARCHAR)) || '=')
      AS is_target
  FROM item_counts
),
allowed AS (
  SELECT
    named.group_key,
    named.item,
    named.row_count,
    named.label,
    coalesce(list_has_any($exclude, named.names), FALSE) AS is_excluded,
    coalesce(list_has_any($containing, named.names), TRUE) AS matches_containing,
    coalesce(list_has_any($antecedent_in, named.names), TRUE)
      AND coalesce(NOT named.is_target, TRUE) AS may_be_antecedent,
    coalesce(list_has_any($consequent_in, named.names), TRUE)
      AND coalesce(named.is_target, TRUE) AS may_be_consequent
  FROM named
)
SELECT
  allowed.*,
  CASE
    WHEN $containing IS NOT NULL THEN allowed.matches_containing
    WHEN $consequent_in IS NOT NULL OR $target IS NOT NULL THEN allowed.may_be_consequent
    ELSE allowed.may_be_antecedent
  END AND allowed.item IS NOT NULL AS is_required
FROM allowed
