-- A row per distinct value by which the source joins the catalog.
SELECT DISTINCT $key AS join_key FROM source
