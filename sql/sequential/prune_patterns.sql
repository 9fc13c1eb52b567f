-- Prune: a row per candidate, which is a joined pattern that has no infrequent subsequence.
SELECT CAST(row_number() OVER () AS INT) AS id, joined.*
FROM joined
WHERE NOT EXISTS (
  SELECT 1
  FROM subsequences
  WHERE subsequences.parent = joined.parent
    AND subsequences.suffix = joined.suffix
    AND subsequences.id IS NULL
)
