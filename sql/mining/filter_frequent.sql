-- A row per frequent itemset of the new level: the items of its parent (`prefix`) plus one item.
-- `is_extension` marks a perfect extension: an item that occurs in every basket of the parent.
-- Itemsets of the maximum length are never marked, because nothing is joined from them. The new
-- length is the length of the parent's prefix plus 2.
SELECT
  candidate_counts.id,
  candidate_counts.parent,
  list_append(parents.prefix, parents.item) AS prefix,
  candidate_counts.item,
  candidate_counts.bit,
  xor(parents.fingerprint, item_hash(candidate_counts.item)) AS fingerprint,
  candidate_counts.count,
  parents.count AS parent_count,
  parents.min_count,
  $uses_extensions
    AND candidate_counts.count = parents.count
    AND array_length(parents.prefix, 1) + 2 < $max_search_length AS is_extension
FROM candidate_counts
JOIN parents ON parents.id = candidate_counts.parent
WHERE candidate_counts.count - parents.min_count >= 0 -- a planner might join on a plain comparison
