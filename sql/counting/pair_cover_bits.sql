-- A row per bit of a pair's cover: the position of a basket that contains both items.
SELECT joinable_pairs.id, occurrences.basket AS position, occurrences.weight
FROM occurrences
JOIN joinable_pairs ON joinable_pairs.pair = occurrences.pair
