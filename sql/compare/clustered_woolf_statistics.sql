-- A row per Woolf statistic, with `z` from its sandwich variance.
SELECT
  statistics.id,
  statistics.group_id,
  statistics.log_ratio / sqrt(greatest(squares.square_sum, statistics.variance)) AS z
FROM statistics
JOIN squares
  ON squares.id = statistics.id AND squares.group_id = statistics.group_id
  AND squares.test_id = statistics.subpattern_id
