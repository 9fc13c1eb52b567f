-- A row per itemset and basket that contains it, with the basket's unit.
SELECT matches.id, units.unit, units.band, units.weight, units.copies
FROM matches
JOIN units ON units.basket = matches.basket
