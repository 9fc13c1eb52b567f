-- One row per record, with its first cell that yields an item, or NULL.
SELECT records.tid, coalesce($cells) AS item FROM records
