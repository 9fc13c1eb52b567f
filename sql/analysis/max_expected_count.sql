-- One row: the highest expected count, with the margin of analysis/screen_negative_pairs.sql.
SELECT max(pairs.expected) / (1 - 1e-6) AS expected FROM pairs
