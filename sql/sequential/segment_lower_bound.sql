-- One row: a lower bound on the number of frequent patterns in long sequences, without gap
-- constraints. Each long sequence is cut into n equal segments. An item is common in a segment if
-- the sequences that lack it there weigh at most 1/n of the weight above `min_count`. Every choice
-- of one common item per segment is then a frequent pattern.
WITH lengths AS (
  SELECT steps.sequence_id, max(steps.step) + 1 AS step_count, max(steps.weight) AS weight,
    min(steps.item) AS item
  FROM steps
  WHERE $is_unconstrained
  GROUP BY steps.sequence_id
  HAVING max(steps.step) >= 63
),
surplus AS (
  SELECT groups.id, sum(lengths.weight) AS weight, sum(lengths.weight) - groups.min_count AS slack
  FROM lengths
  JOIN items ON items.id = lengths.item
  JOIN groups ON groups.id = items.group_id
  GROUP BY groups.id, groups.min_count
),
divisions AS (
  SELECT DISTINCT least(n.segment_count, coalesce($max_length, 24)) AS segment_count
  FROM (SELECT unnest([3, 4, 6, 12, 24]) AS segment_count) AS n
),
members AS (
  SELECT DISTINCT d.segment_count, steps.step * d.segment_count // lengths.step_count AS segment,
    steps.item, steps.sequence_id, lengths.weight
  FROM steps
  JOIN lengths ON lengths.sequence_id = steps.sequence_id
  CROSS JOIN divisions AS d
),
common_items AS (
  SELECT surplus.id, members.segment_count, members.segment
  FROM members
  JOIN items ON items.id = members.item
  JOIN surplus ON surplus.id = items.group_id
  GROUP BY surplus.id, members.segment_count, members.segment, members.item
  HAVING (max(surplus.weight) - sum(members.weight)) * members.segment_count <= max(surplus.slack)
),
segments AS (
  SELECT c.id, c.segment_count, ln(CAST(count(*) AS DOUBLE)) AS log_item_count
  FROM common_items AS c
  GROUP BY c.id, c.segment_count, c.segment
),
products AS (
  SELECT exp(least(sum(segments.log_item_count), 29)) AS pattern_count
  FROM segments
  GROUP BY segments.id, segments.segment_count
)
SELECT CAST(floor(coalesce(max(products.pattern_count), 0)) AS BIGINT) AS pattern_count
FROM products
