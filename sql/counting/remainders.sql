-- A row per itemset and projected row of its parent that has its bit set, with the remaining mask.
SELECT extensions.id, projected.weight, projected.mask_0 & extensions.later_0 AS mask_0
FROM projected
JOIN extensions ON extensions.parent = projected.id
WHERE any_word(projected.mask_0 & extensions.bit_0) <> 0
