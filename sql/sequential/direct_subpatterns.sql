-- A row per pattern and subsequence `id` with one item fewer that the search linked to it. As in
-- pattern_ends.sql, the containing pattern is `sequence_id`, and its count is `weight`.
SELECT
  unnest(list_concat([patterns.parent, patterns.suffix], coalesce(patterns.subsequence_ids,
    [patterns.parent]))) AS id,
  patterns.id AS sequence_id,
  patterns.count AS weight
FROM patterns
