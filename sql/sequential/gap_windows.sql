-- A row per event that another step may follow, with the bounds of its step from step_bounds.sql.
SELECT DISTINCT
  steps.sequence_id,
  steps.sequence_id + (steps.step // 63) * CAST($sequence_id_limit AS BIGINT) AS block_id,
  steps.item,
  CAST(1 AS BIGINT) << CAST(steps.step % 63 AS INT) AS step_bit,
  bounds.first_step,
  bounds.last_step
FROM steps
JOIN bounds ON bounds.sequence_id = steps.sequence_id AND bounds.step = steps.step
WHERE bounds.first_step <= bounds.last_step
