-- A row per itemset of a level that can produce a result under the options that name items.
WITH itemset_items AS (
  SELECT frequent.id, unnest(list_append(frequent.prefix, frequent.item)) AS item FROM frequent
)
SELECT itemset_items.id
FROM itemset_items
JOIN items ON items.id = itemset_items.item
GROUP BY itemset_items.id
HAVING bool_or(items.matches_containing)
  AND (count(*) > 1 OR NOT $limits_sides)
  AND bool_or(items.may_be_antecedent)
  AND bool_or(items.may_be_consequent)
  AND bool_and(items.may_be_antecedent OR items.may_be_consequent)
  AND count(CASE WHEN NOT items.may_be_antecedent THEN 1 END)
    <= coalesce($max_consequent, count(*))
