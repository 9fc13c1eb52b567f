"""A nightly job: refresh mart.rules from sales.order_lines, and log the run, in one transaction.

python examples/etl.py warehouse.duckdb
"""

import sys

import duckdb

import apriori_sql


def refresh_rules(con: duckdb.DuckDBPyConnection) -> None:
    con.execute("CREATE SCHEMA IF NOT EXISTS mart")
    con.execute("CREATE TABLE IF NOT EXISTS mart.runs (finished TIMESTAMP, baskets BIGINT)")
    with apriori_sql.mine(
        "sales.order_lines",
        con=con,
        tid="order_id",
        item="product",
        where="quantity > 0",
        min_support=0.02,
        min_confidence=0.6,
    ) as result:
        result.save(itemsets="mart.itemsets", rules="mart.rules", replace=True)
        con.execute("INSERT INTO mart.runs VALUES (now(), ?)", [result.summary.baskets])


def main(database_path: str) -> None:
    with duckdb.connect(database_path) as con:
        con.begin()
        try:
            refresh_rules(con)
        except apriori_sql.AprioriError as error:
            con.rollback()
            sys.exit(f"The rules were not refreshed: {error}")
        con.commit()


if __name__ == "__main__":
    main(sys.argv[1])
