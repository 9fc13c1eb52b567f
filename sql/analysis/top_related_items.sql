-- A row per item `a` and each of its top $k related items `b`. Ties are broken by count, then item.
WITH ranked AS (
  SELECT
    rules.a,
    rules.b,
    rules.sort_position,
    rules.count,
    rules.antecedent_count,
    rules.lift,
    rules.measure,
    rules.rank_score,
    row_number() OVER (
      PARTITION BY rules.a ORDER BY sort_keys(-rules.rank_score, -rules.count, rules.sort_position)
    ) AS rank
  FROM rules
)
SELECT ranked.* FROM ranked WHERE ranked.rank <= $k
