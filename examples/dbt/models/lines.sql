SELECT order_id, product
FROM read_csv('{{ var("orders", "../../fixtures/orders.csv") }}')
WHERE quantity > 0
