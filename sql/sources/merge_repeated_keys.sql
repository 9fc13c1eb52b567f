-- A row per key of the catalog. Each column has its most frequent value, and of those the lowest.
-- $frequencies counts the rows that share each value, and $modes selects the values by that count.
WITH counted AS (SELECT catalog.*, $frequencies FROM catalog)
SELECT DISTINCT counted.apriori_key, $modes FROM counted
