-- A row per event that can be part of a requested pattern. Its sequence has an item of
-- `containing`. With $limits_sides, the event also lies between the first possible antecedent and
-- the last possible consequent of its sequence, and its item is allowed on one side.
WITH allowed AS (
  SELECT events.*, items.matches_containing, items.may_be_antecedent, items.may_be_consequent
  FROM events
  JOIN items ON items.id = events.item
  WHERE items.may_be_antecedent OR items.may_be_consequent OR NOT $limits_sides
),
ranges AS (
  SELECT
    allowed.sequence_id,
    min(CASE WHEN allowed.may_be_antecedent THEN allowed.time END) AS first_time,
    max(CASE WHEN allowed.may_be_consequent THEN allowed.time END) AS last_time
  FROM allowed
  GROUP BY allowed.sequence_id
  HAVING bool_or(allowed.matches_containing)
)
SELECT allowed.sequence_id, allowed.item, allowed.weight, allowed.time
FROM allowed
JOIN ranges ON ranges.sequence_id = allowed.sequence_id
WHERE NOT $limits_sides
  OR (
    ranges.first_time < ranges.last_time
    AND allowed.time BETWEEN ranges.first_time AND ranges.last_time
  )
