"""`wrap_in_try` yields NULL where DuckDB would fail, and the original value otherwise."""

import duckdb
import pytest

from apriori_sql.engines.duckdb_try import wrap_in_try


@pytest.mark.parametrize(
    "condition",
    [
        "item IN (FROM allowed)",
        "upper(item) NOT IN (SELECT upper(name) FROM allowed WHERE name LIKE 'a%')",
        "tid >= (SELECT max(tid) - 1 FROM sales)",
        "tid = (SELECT tid FROM sales GROUP BY tid ORDER BY tid DESC LIMIT 1)",
        "EXISTS (SELECT 1 FROM allowed WHERE name = lower(item))",
        "tid IN (SELECT CAST(name AS INT) FROM allowed WHERE name < 'a')",
        "tid IN (SELECT s.tid FROM sales s JOIN allowed k ON s.item = k.name)",
        "item = (SELECT name FROM allowed WHERE FALSE) OR item = '{}'",
        "EXISTS (FROM allowed WHERE name = item AND (tid < 1 OR tid > 2) AND name > '1')",
        "random() < 2 AND item > 'a'",
        "CAST(item AS INT) IN (SELECT 1)",
        "CAST(item AS INT) > (SELECT 0)",
        "item = (SELECT 1)",
        "item = (SELECT name FROM allowed)",
        "tid IN (SELECT CAST(name AS INT) FROM allowed)",
        "item IN (SELECT name FROM allowed WHERE name = 1)",
        "tid > (SELECT CAST(max(name) AS INT) FROM allowed)",
        "EXISTS (SELECT 1 FROM allowed WHERE CAST(item AS INT) > length(name))",
        "item IN (FROM allowed WHERE name IN (SELECT CAST(item AS INT)::TEXT FROM sales))",
        "random() < CAST(item AS INT)",
    ],
)
def test_value_matches_duckdb_or_is_null_on_failure(con, condition):
    def evaluate_per_row(expression):
        return con.execute(f"SELECT {expression} FROM sales ORDER BY tid, item").fetchall()

    con.execute("CREATE TEMP TABLE allowed AS SELECT unnest(['a', '1']) AS name")
    expression = f"CASE WHEN {condition} THEN 1 ELSE 0 END"
    guarded_values = evaluate_per_row(wrap_in_try(expression))
    try:
        assert guarded_values == evaluate_per_row(expression)
    except duckdb.Error:
        assert (None,) in guarded_values


@pytest.mark.parametrize(
    "subquery",
    [
        "SELECT max(CAST(item AS INT)) FROM sales",
        "SELECT n FROM (SELECT CAST(item AS INT) AS n FROM sales)",
        "SELECT 1 UNION SELECT CAST(item AS INT) FROM sales",
        "SELECT tid FROM sales ORDER BY CAST(item AS INT)",
    ],
)
def test_unguardable_subquery_returns_none(subquery):
    assert wrap_in_try(f"tid IN ({subquery})") is None
