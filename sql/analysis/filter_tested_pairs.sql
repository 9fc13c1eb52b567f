-- The pairs that also pass their row of `tests`.
SELECT pairs.*
FROM pairs
JOIN tests ON tests.a = pairs.a AND tests.b = pairs.b
WHERE tests.log_p <= pairs.log_alpha
