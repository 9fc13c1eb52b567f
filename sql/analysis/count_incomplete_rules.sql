-- One row: the number of rules without each input that a `rank_by` measure may require.
-- A saved measure can be NULL in some rules, so it is missing only if no rule has it.
SELECT
  count(*) - count(rules.count) AS without_support,
  count(CASE WHEN NOT rules.has_counts AND coalesce(rules.count, 1) > 0 THEN 1 END)
    AS without_counts,
  CASE WHEN count(rules.saved_measure) = 0 THEN count(*) ELSE 0 END AS without_measure
FROM rules
