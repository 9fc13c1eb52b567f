-- A row per item, with the columns of mining/explain_candidates.sql.
-- DuckDB only.
SELECT [items.item] AS itemset, NULL AS infrequent_subsets, counts.count
FROM items
JOIN counts ON counts.id = items.id
