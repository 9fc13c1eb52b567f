-- A row per pattern and block in which it occurs. `end_mask` has the steps at which the pattern can
-- end, and `successor_mask` the steps that may follow: without gaps, all after the earliest end.
SELECT
  matches.id,
  matches.block_id,
  matches.end_mask,
  -2 * (matches.end_mask & -matches.end_mask) AS successor_mask
FROM matches
WHERE $condition
