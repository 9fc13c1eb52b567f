-- A row per candidate and long sequence, which counts once however many of its blocks match, and a
-- row per candidate for all other sequences.
SELECT
  matches.id,
  CAST(
    CASE WHEN matches.long_sequence_id IS NULL THEN sum(matches.count) ELSE max(matches.count) END
    AS BIGINT
  ) AS count
FROM matches
GROUP BY matches.id, matches.long_sequence_id
