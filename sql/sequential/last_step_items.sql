-- A row per item of each one-step pattern that is the last step of a prefix.
SELECT patterns.id, patterns.length, unnest(patterns.items) AS item
FROM patterns
WHERE patterns.id IN (SELECT prefixes.consequent FROM prefixes)
