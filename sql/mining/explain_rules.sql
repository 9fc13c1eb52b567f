-- The first $sample_size accepted rules and rejected rules, each with the total of its outcome.
-- DuckDB only.
WITH classified AS (
  SELECT
    rules.*,
    list_sort(list_concat(rules.antecedent, rules.consequent)) AS itemset,
    rules.confidence >= $min_confidence AND rules.lift >= coalesce($min_lift, 0)
      AS is_accepted
  FROM rules
),
ranked AS (
  SELECT
    classified.*,
    row_number() OVER (
      PARTITION BY classified.is_accepted
      ORDER BY array_length(classified.itemset, 1), classified.itemset,
        array_length(classified.consequent, 1), classified.antecedent
    ) AS position,
    count(*) OVER (PARTITION BY classified.is_accepted) AS total
  FROM classified
)
SELECT
  ranked.itemset, ranked.antecedent, ranked.consequent, ranked.count, ranked.antecedent_count,
  ranked.lift, ranked.is_accepted, ranked.total
FROM ranked
WHERE ranked.position <= $sample_size
ORDER BY array_length(ranked.itemset, 1), ranked.itemset,
  array_length(ranked.consequent, 1), ranked.antecedent
