basket_rules:
  target: local
  outputs:
    local:
      type: duckdb
      path: warehouse.duckdb
