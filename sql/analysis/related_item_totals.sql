-- A row per frequent item, with its count and the basket count of its group.
SELECT
  frequent.id,
  frequent.count,
  frequent.parent_count AS basket_count,
  names.sort_position
FROM frequent
JOIN names ON names.id = frequent.id
