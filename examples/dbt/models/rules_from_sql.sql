-- Install the macros in the database first: apriori-sql macros --permanent | duckdb warehouse.duckdb
{{ config(materialized="table") }}

WITH lines AS (SELECT * FROM {{ ref("lines") }})
SELECT *
FROM apriori_rules(
  'lines', tid := 'order_id', item := 'product', min_support := 0.02, min_confidence := 0.6
)
