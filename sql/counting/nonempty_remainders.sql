-- The remainders that contain an item. The remainders of one itemset may repeat.
SELECT remainders.id, remainders.weight, remainders.mask_0
FROM remainders
WHERE coalesce(any_word(remainders.mask_0), 0) <> 0
