-- A row per distinct event.
SELECT DISTINCT events.sequence_id, events.item, events.weight, events.time FROM events
