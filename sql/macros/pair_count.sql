-- One row: an upper bound on the distinct pairs, as in value/count_joined_occurrences.sql.
SELECT $pair_count AS occurrence_count
