-- Two rows per pair with lift > 1: the rule from item `a` to item `b`, in each direction.
WITH directed AS (
  SELECT pairs.a, pairs.b, pairs.count FROM pairs
  UNION ALL
  SELECT pairs.b, pairs.a, pairs.count FROM pairs
),
rules AS (
  SELECT
    directed.a,
    directed.b,
    b.sort_position,
    directed.count,
    a.count AS antecedent_count,
    b.count AS consequent_count,
    a.basket_count
  FROM directed
  JOIN item_totals AS a ON a.id = directed.a
  JOIN item_totals AS b ON b.id = directed.b
)
SELECT rules.*, $lift AS lift FROM rules WHERE $lift > 1
