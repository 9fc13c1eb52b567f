-- A row per rule and per simpler rule (the same consequent, a subset of the antecedent), with the
-- highest confidence among the rules that are simpler than it. NULL for a one-item antecedent.
-- A simpler rule may fail the thresholds, so simpler rules are found through the subset links. The
-- maximum is then propagated upwards, one antecedent length at a time.
WITH RECURSIVE reachable AS (
  SELECT splits.itemset_id AS itemset, splits.antecedent_id AS antecedent FROM splits
  UNION
  SELECT whole.subset AS itemset, part.subset AS antecedent
  FROM reachable
  JOIN subsets AS part ON part.id = reachable.antecedent
  LEFT JOIN subsets AS whole ON whole.id = reachable.itemset AND whole.item = part.item
  WHERE part.subset > 0
),
links AS (
  SELECT
    reachable.itemset,
    reachable.antecedent,
    whole.subset AS simpler_itemset,
    part.subset AS simpler_antecedent,
    CAST(whole.subset_count AS DOUBLE) / part.subset_count AS confidence
  FROM reachable
  JOIN subsets AS part ON part.id = reachable.antecedent
  LEFT JOIN subsets AS whole ON whole.id = reachable.itemset AND whole.item = part.item
),
best AS (
  SELECT links.itemset, links.antecedent, CAST(NULL AS DOUBLE) AS confidence
  FROM links
  WHERE links.simpler_antecedent < 0
  UNION ALL
  SELECT
    links.itemset,
    links.antecedent,
    max(greatest(links.confidence, best.confidence)) AS confidence
  FROM best
  JOIN links ON links.simpler_itemset = best.itemset AND links.simpler_antecedent = best.antecedent
  GROUP BY links.itemset, links.antecedent
)
SELECT best.* FROM best
