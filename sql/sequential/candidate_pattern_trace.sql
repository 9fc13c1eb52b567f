-- A row per joined pattern, with its count. If the pattern was pruned, `missing_parent` plus `item`
-- is one of its infrequent subsequences.
WITH missing AS (
  SELECT
    subsequences.*,
    row_number() OVER (
      PARTITION BY subsequences.parent, subsequences.suffix
      ORDER BY subsequences.subsequence_parent
    ) AS row_index
  FROM subsequences
  WHERE subsequences.id IS NULL
)
SELECT
  joined.parent,
  joined.item,
  joined.starts_step,
  coalesce(counted.count, 0) AS count,
  missing.subsequence_parent AS missing_parent,
  missing.starts_step AS missing_starts_step
FROM joined
LEFT JOIN counted
  ON counted.parent = joined.parent
  AND counted.suffix = joined.suffix
  AND counted.starts_step = joined.starts_step
LEFT JOIN missing
  ON missing.parent = joined.parent AND missing.suffix = joined.suffix AND missing.row_index = 1
