-- At most one row: the first non-blank line that the CSV reader rejected.
SELECT scans.file_path, rejects.line, rejects.error_message, rejects.csv_line
FROM rejects
JOIN scans ON scans.scan_id = rejects.scan_id AND scans.file_id = rejects.file_id
WHERE regexp_matches(rejects.csv_line, '[^\s,;|]')
ORDER BY scans.file_path, rejects.line
LIMIT 1
