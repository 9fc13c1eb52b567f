-- A row per rule that reaches `min_confidence` and `min_lift`. The consequent is a pattern's last
-- step, and the antecedent is the steps before it.
WITH measured AS (
  SELECT
    requested.group_id,
    requested.antecedent,
    requested.consequent,
    requested.count,
    a.count AS antecedent_count,
    c.count AS consequent_count,
    CAST(requested.count AS DOUBLE) / groups.basket_count AS support,
    CAST(requested.count AS DOUBLE) / a.count AS confidence,
    CAST(requested.count AS DOUBLE) * groups.basket_count / (CAST(a.count AS DOUBLE) * c.count)
      AS lift
  FROM requested
  JOIN patterns AS a ON a.id = requested.antecedent
  JOIN patterns AS c ON c.id = requested.consequent
  JOIN groups ON groups.id = requested.group_id
)
SELECT measured.*
FROM measured
WHERE measured.confidence >= $min_confidence AND measured.lift >= coalesce($min_lift, 0)
