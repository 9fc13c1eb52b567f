-- One row per group and distinct cell of one column, with the number of records that contain it.
SELECT records.group_key, $name AS name, $cell AS cell, count(*) AS records
FROM records
WHERE records.tid IS NOT NULL
GROUP BY records.group_key, $cell
