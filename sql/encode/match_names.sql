-- One row: how many distinct `names` there are, how many of them are not `known`, and one of those.
-- If possible that name is a near miss: it differs from `known_name` only in letter case, spaces,
-- variants of a character, a final period, leading zeros or zero decimals.
-- With $allows_variants, a subject may list both spellings.
WITH requested AS (
  SELECT DISTINCT names.subject, names.name FROM names WHERE names.name IS NOT NULL
),
missing AS (
  SELECT requested.subject, requested.name
  FROM requested
  WHERE NOT EXISTS (SELECT 1 FROM known WHERE known.name = requested.name)
),
spellings AS (
  SELECT missing.subject, missing.name FROM missing
  UNION ALL
  SELECT NULL, known.name FROM known WHERE EXISTS (SELECT 1 FROM missing)
),
compacted AS (
  SELECT
    spellings.*,
    regexp_replace(
      lower(translate($composed_name, $variant_characters, $ascii_characters)), $spaces, '', 'g'
    ) AS compact_name
  FROM spellings
),
normalized AS (
  SELECT
    compacted.subject,
    compacted.name,
    regexp_replace(
      compacted.compact_name,
      CASE WHEN regexp_matches(compacted.compact_name, '^-?[0-9]*[.][0-9]*$')
        THEN '^0+|[.]?0*$' ELSE '^0+|[.]$' END,
      '',
      'g'
    ) AS normal_form
  FROM compacted
),
examples AS (
  SELECT unmatched.subject, unmatched.name, similar_names.name AS known_name
  FROM normalized AS unmatched
  LEFT JOIN normalized AS similar_names
    ON similar_names.normal_form = unmatched.normal_form AND similar_names.subject IS NULL
  LEFT JOIN requested ON $allows_variants
    AND requested.subject = unmatched.subject AND requested.name = similar_names.name
  WHERE unmatched.subject IS NOT NULL AND requested.name IS NULL
  ORDER BY similar_names.name IS NULL, unmatched.name, similar_names.name
  LIMIT 1
)
SELECT
  (SELECT count(*) FROM requested) AS name_count,
  totals.unmatched_count,
  examples.subject,
  examples.name,
  examples.known_name
FROM (SELECT count(*) AS unmatched_count FROM missing) AS totals
LEFT JOIN examples ON TRUE
