-- A row per displayed rule and group that has its antecedent, with the counts in that group and in
-- all other groups. `gap_rank` ranks significant gaps by size, and then the others by their
-- standard score, with the groups that are too small to test last.
WITH gaps AS (
  SELECT
    pattern_totals.id,
    antecedents.group_id,
    coalesce(itemsets.count, 0) AS count,
    antecedents.count AS antecedent_count,
    pattern_totals.total - coalesce(itemsets.count, 0) AS base_count,
    pattern_totals.antecedent_total - antecedents.count AS base_total,
    differences.id IS NOT NULL AS is_significant
  FROM pattern_totals
  JOIN counts AS antecedents ON antecedents.id = pattern_totals.antecedent_id
  LEFT JOIN counts AS itemsets
    ON itemsets.id = pattern_totals.itemset_id AND itemsets.group_id = antecedents.group_id
  LEFT JOIN differences
    ON differences.id = pattern_totals.id AND differences.group_id = antecedents.group_id
  WHERE pattern_totals.antecedent_total > antecedents.count
),
ranked AS (
  SELECT
    gaps.*,
    row_number() OVER (
      PARTITION BY gaps.id
      ORDER BY
        gaps.is_significant DESC,
        least(gaps.antecedent_count, gaps.base_total) >= $min_evidence_count DESC,
        floor(1e6 * abs(
          CAST(gaps.count AS DOUBLE) / gaps.antecedent_count
            - CAST(gaps.base_count AS DOUBLE) / gaps.base_total
        ) / CASE WHEN gaps.is_significant THEN 1
          ELSE sqrt(1e0 / gaps.antecedent_count + 1e0 / gaps.base_total) END) DESC,
        gaps.group_id
    ) AS gap_rank
  FROM gaps
)
SELECT ranked.gap_rank AS position, patterns.antecedent, patterns.consequent, ranked.group_id,
  ranked.count, ranked.antecedent_count, ranked.base_count, ranked.base_total, ranked.is_significant
FROM ranked
JOIN patterns ON patterns.id = ranked.id
WHERE ranked.gap_rank <= $group_limit
