-- Join: a row per pair of patterns where p without its first item equals q without its last. The
-- joined pattern is p plus the last item of q, which starts a new step if it starts one in q.
SELECT p.id AS parent, q.id AS suffix, q.item, q.starts_step
FROM frequent AS p
JOIN frequent AS q ON q.parent = p.suffix
WHERE $in_partition
  AND (q.starts_step OR $max_step_size IS NULL OR p.last_step_size < $max_step_size)
