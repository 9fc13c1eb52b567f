-- A row per rule, with a `rank_score`. The logarithm also orders p-values that underflow to 0.
SELECT rules.*, -rules.log_p AS rank_score FROM rules
