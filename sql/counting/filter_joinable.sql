-- The rows whose `id` is a frequent itemset that the next level can join.
-- IN as a value prevents a planner from hashing the input rows instead of the ids.
SELECT input_rows.*
FROM input_rows
WHERE coalesce(
  input_rows.id IN (SELECT frequent.id FROM frequent WHERE NOT frequent.is_extension), FALSE
)
