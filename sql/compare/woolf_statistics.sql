-- A row per rule difference and antecedent item, with the statistic of Woolf's test. Among the
-- baskets with the other antecedent items, it tests whether the group differs more from the
-- baseline with the item (cells a to d) than without it (cells e to h). Each cell has a continuity
-- correction of 0.5.
WITH cells AS (
  SELECT
    counts.id,
    counts.group_id,
    counts.direction,
    counts.itemset_id,
    counts.antecedent_id,
    counts.subpattern_id,
    counts.subpattern_antecedent_id,
    CAST(counts.hits AS DOUBLE) + 0.5 AS a,
    CAST(counts.trials - counts.hits AS DOUBLE) + 0.5 AS b,
    CAST(counts.baseline_hits AS DOUBLE) + 0.5 AS c,
    CAST(counts.baseline_trials - counts.baseline_hits AS DOUBLE) + 0.5 AS d,
    CAST(counts.subpattern_hits - counts.hits AS DOUBLE) + 0.5 AS e,
    CAST(
      counts.subpattern_trials - counts.subpattern_hits - counts.trials + counts.hits AS DOUBLE
    ) + 0.5 AS f,
    CAST(counts.subpattern_baseline_hits - counts.baseline_hits AS DOUBLE) + 0.5 AS g,
    CAST(
      counts.subpattern_baseline_trials - counts.subpattern_baseline_hits
      - counts.baseline_trials + counts.baseline_hits AS DOUBLE
    ) + 0.5 AS h
  FROM subpattern_counts AS counts
)
SELECT
  t.*,
  t.direction * (ln(t.a * t.d / (t.b * t.c)) - ln(t.e * t.h / (t.f * t.g))) AS log_ratio,
  1 / t.a + 1 / t.b + 1 / t.c + 1 / t.d + 1 / t.e + 1 / t.f + 1 / t.g + 1 / t.h AS variance
FROM cells AS t
