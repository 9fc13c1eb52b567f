-- The rules that pass $alpha, corrected for every rule that the search could have produced.
-- Rules of k items share alpha / 2^(k-1) among the C(m, k) * (2^k - 2) possible rules, where m is
-- the number of distinct items in the group.
SELECT rules.*
FROM rules
JOIN group_items ON group_items.id = rules.group_id
WHERE rules.log_p <= ln($alpha) - (rules.length - 1) * ln(2) - ln(power(2, rules.length) - 2) - (
  lgamma(group_items.item_count + 1) - lgamma(rules.length + 1)
    - lgamma(greatest(group_items.item_count - rules.length, 0) + 1)
)
