-- A row per item whose number of rows differs between two readings of a source.
SELECT second_counts.group_key, second_counts.item, second_counts.row_count
FROM second_counts
EXCEPT
SELECT first_counts.group_key, first_counts.item, first_counts.row_count
FROM first_counts
