-- A row per item of the events, with its weighted number of rows, which bounds its count.
SELECT items.group_id, CAST(sum(events.weight) AS BIGINT) AS row_count
FROM events
JOIN items ON items.id = events.item
GROUP BY items.group_id, items.id
