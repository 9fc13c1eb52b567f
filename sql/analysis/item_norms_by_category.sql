-- A row per item of `norms` that has a value for `within`, with that value as its `category`.
SELECT
  norms.id, norms.group_id, norms.group_key, norms.item, norms.row_count, norms.norm,
  categories.value AS category
FROM norms
JOIN categories ON categories.item = CAST(norms.item AS VARCHAR)
