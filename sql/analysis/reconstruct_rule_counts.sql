-- A row per rule and group, with the rule's four counts in the data that it was mined from. Counts
-- that were not saved are derived from the measures. If the number of baskets cannot be derived,
-- it is assumed to be 1e9.
WITH with_total AS (
  SELECT
    rules.*,
    coalesce(
      rules.count / nullif(rules.support, 0),
      rules.consequent_count * rules.lift / nullif(rules.confidence, 0)
    ) AS total
  FROM rules
  WHERE rules.group_id IS NOT NULL
),
with_union AS (
  SELECT
    with_total.*,
    floor(coalesce(with_total.total, 1e9) + 0.5) AS n_baskets,
    floor(coalesce(
      CASE WHEN with_total.total IS NOT NULL OR with_total.count = 0 THEN with_total.count END,
      with_total.support * 1e9
    ) + 0.5) AS n_union
  FROM with_total
),
derived AS (
  SELECT
    with_union.*,
    floor(coalesce(
      with_union.antecedent_count, with_union.n_union / nullif(with_union.confidence, 0)
    ) + 0.5) AS n_antecedent,
    floor(coalesce(
      with_union.consequent_count,
      with_union.n_baskets * with_union.confidence / nullif(with_union.lift, 0),
      0
    ) + 0.5) AS n_consequent
  FROM with_union
)
SELECT
  derived.group_id,
  derived.antecedent,
  derived.consequent,
  derived.confidence,
  derived.lift,
  derived.saved_measure,
  derived.total IS NOT NULL AS has_counts,
  CAST(derived.n_union AS BIGINT) AS count,
  CAST(derived.n_antecedent AS BIGINT) AS antecedent_count,
  -- Clamped, so that rounded measures cannot make a cell of the contingency table negative.
  CAST(least(
    greatest(derived.n_consequent, derived.n_union),
    derived.n_baskets - derived.n_antecedent + derived.n_union
  ) AS BIGINT) AS consequent_count,
  CAST(derived.n_baskets AS BIGINT) AS basket_count
FROM derived
