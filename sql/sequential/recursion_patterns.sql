-- A row per pattern in the state of the macro's recursive CTE. Ids are consecutive across levels.
SELECT
  state.id, state.group_id, state.parent, state.suffix, state.item, state.starts_step, state.length,
  state.step_count, state.last_step_size, state.antecedent, state.consequent, state.items,
  state.step_numbers, state.subsequence_ids, state.count
FROM state
WHERE state.group_id IS NOT NULL
