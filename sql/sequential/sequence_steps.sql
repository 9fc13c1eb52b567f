-- A row per event in one partition of the sequences, with the zero-based index of its step.
-- A partition is a range of ids, so that a scan of sorted events can skip the other partitions.
SELECT
  events.sequence_id - $first_id AS sequence_id,
  events.item,
  events.weight,
  events.time,
  CAST(dense_rank() OVER (PARTITION BY events.sequence_id ORDER BY events.time) - 1 AS INT) AS step
FROM events
WHERE events.sequence_id BETWEEN $first_id AND $last_id
