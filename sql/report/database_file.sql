-- One row: the path of the connection's DuckDB database, or NULL for an in-memory database.
-- The path of any other type of database is also NULL, because it can contain a password.
-- DuckDB only.
SELECT CASE WHEN databases.type = 'duckdb' THEN databases.path END AS path
FROM duckdb_databases() AS databases
WHERE databases.database_name = current_database()
