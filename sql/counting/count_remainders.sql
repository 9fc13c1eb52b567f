-- COUNT. A row per candidate, with the total weight of its remainders.
SELECT remainders.id, CAST(sum(remainders.weight) AS BIGINT) AS count
FROM remainders
GROUP BY remainders.id
