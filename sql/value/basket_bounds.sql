-- A row per basket: the most that further items can add to the value of an itemset of $length
-- items, and the most that any itemset can be worth.
SELECT
  top_values.basket,
  sum(
    CASE WHEN top_values.position <= $max_search_length - $length THEN top_values.bound ELSE 0 END
  ) AS max_gain,
  sum(top_values.bound) AS max_bound
FROM top_values
GROUP BY top_values.basket
