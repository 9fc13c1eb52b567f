-- A row per pattern of `ends`, with the columns that the results need, and its count in `ends`.
WITH matches AS (SELECT DISTINCT ends.id, ends.sequence_id, ends.weight FROM ends),
counts AS (
  SELECT matches.id, CAST(sum(matches.weight) AS BIGINT) AS count FROM matches GROUP BY matches.id
)
SELECT
  patterns.id, patterns.group_id, patterns.parent, patterns.suffix, patterns.length,
  patterns.step_count, patterns.antecedent, patterns.consequent, patterns.items,
  patterns.step_numbers, patterns.subsequence_ids, counts.count
FROM patterns
JOIN counts ON counts.id = patterns.id
