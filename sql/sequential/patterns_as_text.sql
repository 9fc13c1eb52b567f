-- A row per frequent pattern, with its items cast to text.
SELECT decoded.id, CAST(decoded.steps AS VARCHAR[][]) AS steps, patterns.count
FROM decoded
JOIN patterns ON patterns.id = decoded.id
