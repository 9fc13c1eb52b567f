-- A row per rule, with `expected_count` and `adjusted_lift`. Each sequence with the antecedent adds
-- 1 - exp(-rate * exposure), where `exposure` covers the steps that may follow the antecedent.
-- `ranges` removes the overlap between the ranges after several ends of one antecedent.
WITH ranges AS (
  SELECT
    ends.id,
    ends.sequence_id,
    greatest(ends.first_step - 1, coalesce(max(ends.last_step) OVER (
      PARTITION BY ends.id, ends.sequence_id ORDER BY ends.first_step, ends.last_step
      ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), 0)) AS preceding_step,
    ends.last_step
  FROM ends
  WHERE ends.id IN (SELECT r.antecedent FROM rules AS r) AND ends.first_step <= ends.last_step
),
needed AS (
  SELECT DISTINCT rules.antecedent, consequents.length
  FROM rules
  JOIN consequents ON consequents.id = rules.consequent
),
sequence_exposures AS (
  SELECT
    ranges.id,
    needed.length,
    max(high.weight) AS weight,
    sum(high.total_exposure - low.total_exposure) AS exposure
  FROM ranges
  JOIN needed ON needed.antecedent = ranges.id
  JOIN exposures AS low
    ON low.sequence_id = ranges.sequence_id AND low.step = ranges.preceding_step
    AND low.length = needed.length
  JOIN exposures AS high
    ON high.sequence_id = ranges.sequence_id AND high.step = ranges.last_step
    AND high.length = needed.length
  WHERE ranges.preceding_step < ranges.last_step
  GROUP BY ranges.id, needed.length, ranges.sequence_id
),
histogram AS (
  SELECT s.id, s.length, s.exposure, CAST(sum(s.weight) AS DOUBLE) AS sequence_count
  FROM sequence_exposures AS s
  GROUP BY s.id, s.length, s.exposure
),
expected AS (
  SELECT
    rules.antecedent,
    rules.consequent,
    greatest(sum(h.sequence_count * (1 - exp(-least(rates.rate * h.exposure, 50)))), 1e-15)
      AS expected_count
  FROM rules
  JOIN rates ON rates.id = rules.consequent
  JOIN consequents ON consequents.id = rules.consequent
  JOIN histogram AS h ON h.id = rules.antecedent AND h.length = consequents.length
  GROUP BY rules.antecedent, rules.consequent
)
SELECT rules.*, expected.expected_count, rules.count / expected.expected_count AS adjusted_lift
FROM rules
JOIN expected ON expected.antecedent = rules.antecedent AND expected.consequent = rules.consequent
