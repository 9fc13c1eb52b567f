-- A row per row of the source, with $columns of its catalog row. The catalog's keys are distinct.
SELECT source.*, $columns
FROM source
LEFT JOIN (SELECT catalog.apriori_key, $columns FROM catalog) AS entries
  ON entries.apriori_key = $key
