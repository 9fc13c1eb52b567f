-- A row per rule, with the measure that `rank_by` names. $measure reads $counts_as_doubles from `t`.
WITH t AS (SELECT rules.*, $counts_as_doubles FROM rules)
SELECT t.*, CAST(coalesce($known_measure, $measure) AS DOUBLE) AS measure FROM t
