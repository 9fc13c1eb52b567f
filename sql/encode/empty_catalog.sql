-- No rows. It replaces the catalog when none is passed.
SELECT CAST(NULL AS VARCHAR) AS item FROM basket_items WHERE FALSE
