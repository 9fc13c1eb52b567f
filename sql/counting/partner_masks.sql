-- A row per first item of the joinable pairs and basket, with the mask of its partners there.
SELECT bits.parent AS id, occurrences.weight, bit_or(bits.bit_0) AS mask_0
FROM occurrences
JOIN bits ON bits.pair = occurrences.pair
GROUP BY bits.parent, occurrences.basket, occurrences.weight
