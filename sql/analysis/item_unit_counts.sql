-- A row per item and unit, with the number of the unit's baskets that contain the item.
SELECT unit_items.item, unit_items.unit, min(unit_items.copies) AS copies,
  CAST(sum(unit_items.weight) AS DOUBLE) AS count
FROM unit_items
GROUP BY unit_items.item, unit_items.unit
