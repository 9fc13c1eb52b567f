-- One row per input row that satisfies the condition.
SELECT input_rows.* FROM input_rows WHERE $condition
