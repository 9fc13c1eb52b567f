-- The first $sample_size itemsets of each outcome in item order, each with the total of its
-- outcome.
-- DuckDB only.
WITH classified AS (
  SELECT
    itemsets.*,
    CASE
      WHEN itemsets.count IS NULL THEN 'pruned'
      WHEN itemsets.count >= (SELECT min(groups.min_count) FROM groups) THEN 'frequent'
      ELSE 'infrequent'
    END AS outcome
  FROM itemsets
),
ranked AS (
  SELECT
    classified.*,
    row_number() OVER (PARTITION BY classified.outcome ORDER BY classified.itemset) AS position,
    count(*) OVER (PARTITION BY classified.outcome) AS total
  FROM classified
)
SELECT ranked.itemset, ranked.infrequent_subsets, ranked.count, ranked.outcome, ranked.total
FROM ranked
WHERE ranked.position <= $sample_size
ORDER BY ranked.itemset
