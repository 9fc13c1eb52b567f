-- A row per item that one option names.
SELECT $subject AS subject, unnest($item_names) AS name
