-- A row per group, consequent length and exposure, as a band of significance/item_rates.sql, in
-- which a step is a basket. Each group and length is a separate `group_id`.
SELECT
  CAST(exposures.group_id AS BIGINT) * 1024 + exposures.length AS group_id,
  exposures.exposure AS size,
  CAST(sum(exposures.weight) AS DOUBLE) AS basket_count
FROM exposures
WHERE exposures.exposure > 0
GROUP BY exposures.group_id, exposures.length, exposures.exposure
