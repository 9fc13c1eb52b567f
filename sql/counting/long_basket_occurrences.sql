-- The rows of counting/pair_occurrences.sql for the joinable pairs in the long baskets.
SELECT joinable_pairs.pair, long_baskets.position AS basket, long_baskets.weight
FROM matches
JOIN joinable_pairs ON joinable_pairs.id = matches.id
JOIN long_baskets ON long_baskets.position = matches.basket
