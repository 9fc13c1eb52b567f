-- A row per contrast that may be significant, with its `log_alpha`; every contrast if `alpha` is
-- unset. For n baskets with a mutual information of I bits, the p-value is at least 2^(-n * I) / n.
SELECT rules.*, corrected_alphas.log_alpha
FROM rules
JOIN corrected_alphas ON corrected_alphas.length = rules.length
WHERE $required_evidence_count = 0 OR CASE
  WHEN rules.evidence_count < $required_evidence_count THEN FALSE
  ELSE -rules.basket_count * $mutual_information * ln(2) - ln(rules.basket_count)
    <= corrected_alphas.log_alpha
END
LIMIT $row_limit
