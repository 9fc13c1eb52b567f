-- A row per pattern that no other pattern contains or, if $kind is closed, none of the same count.
SELECT patterns.*
FROM patterns
WHERE NOT EXISTS (
  SELECT 1
  FROM containers
  WHERE containers.id = patterns.id
    AND containers.sequence_id <> patterns.id
    AND (containers.weight = patterns.count OR $kind = 'maximal')
)
