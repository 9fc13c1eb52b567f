-- A row per target pattern, and per pattern that consists of a target's first steps.
WITH RECURSIVE prefixes AS (
  SELECT targets.id FROM targets
  UNION
  SELECT patterns.antecedent AS id
  FROM prefixes
  JOIN patterns ON patterns.id = prefixes.id
  WHERE patterns.antecedent IS NOT NULL
)
SELECT patterns.id, patterns.antecedent, patterns.consequent
FROM patterns
WHERE patterns.id IN (SELECT prefixes.id FROM prefixes)
