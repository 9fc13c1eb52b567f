-- A row per item whose expected count with some item may reach $min_expected. The new ids ascend
-- with the norm, so an item's partners of higher norm have the ids `first_partner_id` to `last_id`.
-- Partners are counted by sorting the actual norms together with the norms that partners require.
WITH sort_keys AS (
  SELECT norms.id, norms.group_id, norms.category, norms.norm, 1 AS is_item FROM norms
  UNION ALL
  SELECT norms.id, norms.group_id, norms.category, $min_expected / norms.norm, 0 FROM norms
),
running_counts AS (
  SELECT
    sort_keys.id,
    sort_keys.is_item,
    sum(sort_keys.is_item) OVER (
      PARTITION BY sort_keys.group_id, sort_keys.category
      ORDER BY sort_keys.norm DESC, sort_keys.is_item DESC
    ) AS partner_count
  FROM sort_keys
),
numbered AS (
  SELECT
    CAST(row_number() OVER (ORDER BY norms.group_id, norms.category, norms.norm, norms.id) AS INT)
      AS id,
    norms.id AS profile_id,
    norms.group_id,
    norms.group_key,
    norms.item,
    norms.row_count,
    norms.norm,
    norms.category,
    CAST(running_counts.partner_count AS INT) AS partner_count
  FROM norms
  JOIN running_counts ON running_counts.id = norms.id AND running_counts.is_item = 0
  WHERE running_counts.partner_count > 0
),
ranges AS (
  SELECT
    numbered.*,
    max(numbered.id) OVER (PARTITION BY numbered.group_id, numbered.category) AS last_id
  FROM numbered
)
SELECT
  ranges.*,
  greatest(ranges.id + 1, ranges.last_id - ranges.partner_count + 1) AS first_partner_id,
  max(ranges.id) OVER (PARTITION BY ranges.group_id) - ranges.id AS bit
FROM ranges
