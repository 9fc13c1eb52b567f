-- A row per occurrence in the state of the macro's recursive CTE. These are the occurrences of the
-- parents of the patterns in that state.
SELECT state.id, state.block_id, state.end_mask, state.successor_mask
FROM state
WHERE state.group_id IS NULL
