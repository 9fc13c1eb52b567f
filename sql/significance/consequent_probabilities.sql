-- A row per consequent and size band: the probability that a basket of the band contains the
-- consequent. It is the product of the items' probabilities, scaled to the consequent's count.
WITH elements AS (
  SELECT consequents.id, consequents.group_id, consequents.count,
    unnest(consequents.itemset) AS item
  FROM consequents
),
products AS (
  SELECT elements.id, elements.count, bands.band, bands.basket_count,
    exp(greatest(-600, sum(ln(greatest(1e-300, 1 - exp(-least(rates.rate * bands.size, 200)))))))
      AS product
  FROM elements
  JOIN items ON items.item = elements.item AND items.group_id = elements.group_id
  JOIN rates ON rates.id = items.id
  JOIN bands ON bands.group_id = rates.group_id
  GROUP BY elements.id, elements.count, bands.band, bands.basket_count
)
SELECT
  products.id,
  products.band,
  products.product / sum(products.product * products.basket_count) OVER (PARTITION BY products.id)
    * products.count AS probability
FROM products
