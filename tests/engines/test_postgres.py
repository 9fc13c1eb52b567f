"""PostgreSQL-specific behavior. The shared suites check its mining results."""

import datetime
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from helpers import (
    FIVE_BASKETS,
    NINE_BASKETS,
    create_table_sql,
    fetch_records,
    get_itemset_counts,
    get_rule_confidences,
    parse_baskets,
    run_cli,
    run_cli_process,
    run_process,
)
from postgres_server import PASSWORD, start_postgres
from surfaces import PostgresSurface

from apriori_sql import AprioriError, SaveError, SourceError, evaluate, mine, recommend, score

pytestmark = [pytest.mark.engines, pytest.mark.postgres]

SLEEPING_COUNT_QUERY = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
INVALID_UTF8_QUERY = r"SELECT 1 AS tid, convert_from('\xe9', 'SQL_ASCII') AS item"


@pytest.fixture
def pg(postgres):
    return PostgresSurface(postgres).connect(create_table_sql(parse_baskets(FIVE_BASKETS)))


def fetch_value(con, query):
    return con.execute(query).fetchone()[0]


def count_work_tables(con):
    return fetch_value(
        con, "SELECT count(*) FROM pg_class WHERE relnamespace = pg_my_temp_schema()"
    )


def test_mining_needs_only_select_and_temp_privileges(pg):
    pg.execute("CREATE ROLE reader; GRANT USAGE ON SCHEMA public TO reader")
    pg.execute("GRANT SELECT ON sales TO reader; SET ROLE reader")
    with mine("Sales", con=pg, min_count=2) as result:
        assert len(result.rules) == 12
        assert len(result.levels) == 3
    assert count_work_tables(pg) == 0


def test_columns_types_and_order_match_duckdb(pg, con):
    rows = """(VALUES (1, 'b', 1.50), (1, 'B', 2.25), (1, 'a', 1.00), (2, 'a', NULL))
        AS v(tid, item, price)"""
    source = (
        f"SELECT tid, item, price::DECIMAL(5, 2) AS price, DATE '2026-01-02' AS day FROM {rows}"
    )
    options = {
        "by": "day",
        "tid": ["tid", "day"],
        "value": "price",
        "label": "price",
        "min_count": 1,
    }
    actual, expected = (mine(source, con=engine, **options).rules for engine in (pg, con))
    assert (actual.columns, actual.types) == (expected.columns, expected.types)
    assert actual.order("ALL").fetchall() == expected.order("ALL").fetchall()
    first_rule = fetch_records(actual.order("ALL"))[0]
    assert (first_rule["day"], first_rule["value"]) == (datetime.date(2026, 1, 2), Decimal("3.25"))


def test_p_values_match_duckdb(pg, con):
    options = {"min_count": 2, "measures": ["p_value", "mutual_information"]}
    actual, expected = (
        mine("sales", con=engine, **options).rules.order("ALL") for engine in (pg, con)
    )
    for actual_rule, expected_rule in zip(actual.fetchall(), expected.fetchall(), strict=True):
        assert actual_rule[2:] == pytest.approx(expected_rule[2:], rel=1e-11)


def test_array_column_in_baskets_layout(pg):
    source = "SELECT array_agg(upper(item)) AS item FROM sales GROUP BY tid UNION ALL SELECT NULL"
    result = mine(source, con=pg, layout="baskets", min_count=3, ignore_case=True)
    assert get_itemset_counts(result.itemsets) == {"a": 4, "b": 3, "c": 3, "ab": 3}
    assert result.summary.baskets == 6


def test_save_writes_arrays_and_rejects_invalid_targets(pg):
    pg.execute("CREATE VIEW recent AS SELECT * FROM sales")
    result = mine("recent", con=pg, min_count=2)
    result.save(itemsets="Itemsets", rules="public.rules")
    assert fetch_value(pg, "SELECT count FROM itemsets WHERE itemset = ARRAY['a', 'b']") == 3
    for names in ({"rules": "rules"}, {"rules": "sales", "replace": True}, {"rules": "no.rules"}):
        with pytest.raises(SaveError):
            result.save(itemsets="other", **names)
    assert fetch_value(pg, "SELECT to_regclass('other')") is None
    pg.execute("CREATE TEMP TABLE shadowed ()")
    with pytest.raises(SaveError, match="would shadow"):
        result.save(rules="shadowed")
    with pytest.raises(SaveError, match="both"):
        result.save(itemsets="x" * 63 + "a", rules="x" * 63 + "b", replace=True)


@pytest.mark.parametrize(
    ("source", "target"),
    [("part", "whole"), ("SELECT * FROM read_sales()", "sales"), ("x" * 70,) * 2],
)
def test_indirectly_read_source_is_never_replaced(pg, source, target):
    pg.execute(f"""
        CREATE TABLE whole (LIKE sales) PARTITION BY RANGE (tid);
        CREATE TABLE part PARTITION OF whole DEFAULT;
        INSERT INTO whole TABLE sales;
        CREATE FUNCTION read_sales() RETURNS SETOF sales LANGUAGE sql AS 'TABLE sales';
        CREATE TABLE {"x" * 70} AS TABLE sales""")
    with pytest.raises(SaveError, match="never replaced"):
        mine(source, con=pg, min_count=2).save(rules=target, replace=True)
    assert fetch_value(pg, f"SELECT count(item) FROM {target}") == 10


def test_replaced_table_keeps_grants_and_views(pg):
    mine("sales", con=pg, min_count=3).save(rules="rules")
    pg.execute("GRANT SELECT ON rules TO PUBLIC; CREATE VIEW on_rules AS TABLE rules")
    for min_count, measures, rule_count in ((1, "phi", 12), (3, (), 2), (2, (), 12)):
        result = mine("sales", con=pg, min_count=min_count, measures=measures)
        result.save(rules="rules", replace=True)
        assert [column.name for column in pg.execute("TABLE rules").description] == (
            result.rules.columns
        )
        assert fetch_value(pg, "SELECT count(*) FROM on_rules") == rule_count
    with pytest.raises(SaveError, match=r"Nothing was saved.*view on_rules depends"):
        mine("sales", con=pg, min_count=1, by="tid").save("other", "rules", replace=True)
    assert fetch_value(pg, "SELECT to_regclass('other')") is None
    assert fetch_value(pg, "SELECT count(*) FROM rules") == 12
    assert fetch_value(pg, "SELECT has_table_privilege('public', 'rules', 'SELECT')")


@pytest.mark.parametrize(
    ("old_measures", "new_measures"), [((), ()), ((), "phi"), (("jaccard", "phi"), "phi")]
)
def test_earlier_snapshot_sees_old_rows_of_replaced_table(
    pg, postgres_url, old_measures, new_measures
):
    import psycopg

    mine("sales", con=pg, min_count=2, measures=old_measures).save(rules="rules")
    query = f"SELECT antecedent, lift, {'phi' if old_measures else 'count'} FROM rules"
    expected = pg.execute(query).fetchall()
    with psycopg.connect(postgres_url) as reader:
        reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        # With the same columns, the save must not wait for a reader's lock either.
        reader.execute(query if old_measures == new_measures else "SELECT")
        pg.execute("SET lock_timeout = '5s'")
        mine("sales", con=pg, min_count=3, measures=new_measures).save(rules="rules", replace=True)
        assert reader.execute(query).fetchall() == expected
    assert (len(expected), fetch_value(pg, "SELECT count(*) FROM rules")) == (12, 2)


def test_concurrent_replacements_keep_only_the_last_rows(pg, postgres_url):
    import psycopg

    result = mine("sales", con=pg, min_count=3)
    result.save(rules="rules")
    with ThreadPoolExecutor(1) as pool, psycopg.connect(postgres_url) as writer:
        mine("sales", con=writer, min_count=2).save(rules="rules", replace=True)
        future = pool.submit(result.save, rules="rules", replace=True)
        while not (
            future.done() or fetch_value(writer, "SELECT bool_or(NOT granted) FROM pg_locks")
        ):
            time.sleep(0.02)
    future.result()
    assert fetch_value(pg, "SELECT count(*) FROM rules") == 2


@pytest.mark.parametrize(
    ("user_sql", "user_table", "message"),
    [
        ("ALTER TABLE saved ADD note text DEFAULT 'x'", "saved WHERE note = 'x'", "result: 'note'"),
        (
            "ALTER TABLE saved ADD PRIMARY KEY (itemset);"
            "CREATE TABLE notes (itemset text[] REFERENCES saved ON DELETE CASCADE);"
            "INSERT INTO notes SELECT itemset FROM saved",
            "notes",
            "foreign key of 'notes'",
        ),
    ],
)
def test_replacement_never_loses_user_data(pg, user_sql, user_table, message):
    result = mine("sales", con=pg, min_count=2)
    result.save(itemsets="saved")
    pg.execute(user_sql)
    with pytest.raises(SaveError, match=message):
        result.save(itemsets="saved", replace=True)
    assert fetch_value(pg, f"SELECT count(*) FROM {user_table}") == 7


def test_column_privileges_suffice(pg):
    pg.execute("ALTER TABLE sales ADD margin int; CREATE ROLE column_reader")
    pg.execute("GRANT USAGE ON SCHEMA public TO column_reader")
    pg.execute("GRANT SELECT (tid, item) ON sales TO column_reader; SET ROLE column_reader")
    result = mine("sales", con=pg, min_count=2, where="tid >= 0")
    assert len(result.rules) == len(score(result.rules, "sales", con=pg)) == 12
    with pytest.raises(SourceError, match="permission denied for table sales"):
        mine("sales", con=pg, value="margin")


def test_unreadable_source_error_has_server_message(pg):
    pg.execute("""
        CREATE MATERIALIZED VIEW "Pending" AS TABLE sales WITH NO DATA;
        CREATE SCHEMA private; CREATE TABLE private.lines AS TABLE sales;
        CREATE ROLE guest; GRANT USAGE ON SCHEMA public TO guest;
        GRANT SELECT ON "Pending" TO guest""")
    with mine("sales", con=pg, min_count=2):
        pg.execute("SET ROLE guest")
        for source, message in (
            ("sales", "permission denied for table sales"),
            ("SELECT * FROM sales", "permission denied for table sales"),
            ("private.lines", "permission denied for schema private"),
            ("Pending", "has not been populated"),
            ("sale", r"closest tables are 'sales'(?!.*apriori_).*does not exist"),
        ):
            with pytest.raises(SourceError, match=message):
                mine(source, con=pg)
        pg.execute("RESET ROLE; DROP SCHEMA private CASCADE")


def test_read_replica_error_names_cause_and_fix(postgres_url):
    with start_postgres(is_standby=True) as url:
        process = run_cli("rules", "SELECT 1 AS tid, 1 AS item", "--db", url)
    assert "in a read-only transaction" in process.stderr
    assert "on the primary" in process.stderr


def test_failed_transaction_is_not_reported_as_rollback(pg):
    result = mine("sales", con=pg, min_count=2)
    with pytest.raises(Exception, match="by zero"):
        pg.execute("BEGIN; SELECT 1 / 0")
    with pytest.raises(AprioriError, match="roll it back first"):
        result.rules.fetchall()
    pg.execute("ROLLBACK")
    assert len(result.rules) == 12


@pytest.mark.parametrize("scheme", ["postgresql+psycopg", "postgresql+psycopg2"])
def test_cli_accepts_sqlalchemy_url(pg, postgres_url, scheme):
    url = postgres_url.replace("postgresql", scheme)
    assert "Found 2 rules" in run_cli("rules", "sales", "--db", url, "--min-count", "3").stderr
    suggestion = run_cli("rules", "SELECT 1 AS a, 2 AS b, 3 AS c", "--db", url).stderr
    assert "--db URL" in suggestion


def test_caller_transaction_and_settings_are_preserved(pg):
    pg.autocommit = False
    pg.execute("INSERT INTO sales VALUES (9, 'z'); SET LOCAL work_mem = '5MB'")
    for options in (
        {"where": "item::int > 0"},
        {"item": "sku"},
        {"where": "1=1) x; DROP TABLE sales; --"},
    ):
        with pytest.raises(SourceError):
            mine("sales", con=pg, min_count=1, **options)
    with mine("sales", con=pg, min_count=1) as result:
        assert get_itemset_counts(result.itemsets)["z"] == 1
        result.save(rules="rules")
    assert (
        fetch_value(pg, "SHOW work_mem"),
        fetch_value(pg, "SHOW enable_nestloop"),
        count_work_tables(pg),
    ) == (
        "5MB",
        "on",
        0,
    )
    pg.rollback()
    assert fetch_value(pg, "SELECT to_regclass('rules')") is None


def test_ctrl_c_cancels_statement_on_server(pg, postgres_url):
    import psycopg

    def interrupt_sleeping_statement():
        while not fetch_value(monitor, SLEEPING_COUNT_QUERY):
            time.sleep(0.02)
        os.kill(os.getpid(), signal.SIGINT)

    with psycopg.connect(postgres_url, autocommit=True) as monitor:
        threading.Thread(target=interrupt_sleeping_statement, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            mine("SELECT tid, item FROM sales, pg_sleep(600)", con=pg, min_count=1)
        assert fetch_value(monitor, SLEEPING_COUNT_QUERY) == 0
    assert count_work_tables(pg) == 0


def test_local_rules_and_taxonomy_are_uploaded(pg, tmp_path):
    with mine("sales", con=pg, min_count=2, min_confidence=0.7) as result:
        assert get_rule_confidences(score(result.rules, "sales", con=pg)) == get_rule_confidences(
            result.rules
        )
        assert recommend(result.rules, "sales", con=pg).select("tid, item").fetchall() == [(3, "b")]
        assert fetch_records(evaluate(result.rules, "sales", con=pg))[0]["baskets"] == 3
    (tmp_path / "families.csv").write_text("item,family\n b ,x\nc,x\n")
    with mine("sales", con=pg, min_count=4, taxonomy=tmp_path / "families.csv") as result:
        assert get_itemset_counts(result.itemsets) == {"a": 4, "family=x": 4}
        result.report(tmp_path / "rules.html")
    assert count_work_tables(pg) == 0


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (NINE_BASKETS, {}, "leave out `con`"),
        ("sales", {"layout": "onehot"}, "onehot needs DuckDB"),
        ("sales", {"layout": "baskets"}, "Only DuckDB splits"),
    ],
)
def test_unsupported_source_raises_descriptive_error(pg, source, options, message):
    with pytest.raises(AprioriError, match=message):
        mine(source, con=pg, min_count=1, **options)


def test_cli_reads_and_saves(pg, postgres_url):
    arguments = (
        "rules",
        "sales",
        "--db",
        f"{postgres_url}?application_name=a@b",
        "--min-count",
        "3",
    )
    first_row = run_cli(*arguments).stdout.splitlines()[1]
    assert first_row.startswith('"[""a""]","[""b""]",3,4,3,0.6,0.75')
    assert run_cli(*arguments, "--into", "rules").returncode == 0
    assert fetch_value(pg, "SELECT count(*) FROM rules") == 2
    assert "needs DuckDB" in run_cli("explain", *arguments[1:]).stderr


def test_password_is_never_printed(pg, postgres_url, tmp_path):
    report_path = tmp_path / "rules.html"
    urls = [postgres_url, postgres_url + "x", postgres_url + "?no=1", "my" + postgres_url]
    urls += [
        postgres_url.replace(PASSWORD, f"a{character}{PASSWORD}")
        for character in ("", "@", "/", "%", " ")
    ]
    processes = [
        run_cli_process("report", "sales", "--db", url, "--min-count", "2", "-o", report_path)
        for url in urls
    ]
    assert [bool(process.returncode) for process in processes] == [False] + [True] * 8
    assert (
        PASSWORD
        not in "".join(process.stdout + process.stderr for process in processes)
        + report_path.read_text()
    )


@pytest.mark.parametrize(
    ("driver", "db"), [("psycopg", "postgresql://"), ("pyspark", "spark:local")]
)
def test_missing_driver_error_includes_install_command(driver, db):
    script = f"import sys; sys.modules['{driver}'] = None; import apriori_sql.__main__"
    assert (
        f"pip install '{driver}"
        in run_process(sys.executable, "-c", script, "rules", "t", "--db", db).stderr
    )


def test_item_type_mismatch_raises_without_sqlglot_warning(postgres, caplog):
    from apriori_sql.engines.postgres_types import DIALECT

    vars(DIALECT).pop("try_cast", None)  # clear the cached property
    rules = mine([["a", "b"]], min_count=1).rules
    with pytest.raises(SourceError, match=r"of the data's type, INTEGER.*invalid input syntax"):
        score(rules, "SELECT 1 AS tid, 1 AS item", con=postgres)
    assert not [record for record in caplog.records if record.name == "sqlglot"]


def test_array_column_in_long_layout_is_rejected(postgres):
    with pytest.raises(SourceError, match="'item' holds lists; if each is a basket, set `layout`"):
        mine("SELECT 1 AS tid, ARRAY['a', 'b'] AS item", con=postgres, min_count=1)


@pytest.mark.parametrize(
    ("sql_type", "values"),
    [
        ("sku", [1, 2]),
        ("numeric", [Decimal("1.000000000001"), Decimal("1.000000000002")]),
        ("numeric(20, 15)", [Decimal("1e-15"), Decimal("2e-15")]),
        ("numeric(60)", [10**35, 10**35 + 1]),
        ("drink", ["rum", "tea"]),
    ],
)
@pytest.mark.parametrize("layout", ["long", "baskets"])
def test_items_and_groups_of_postgres_specific_types(postgres, sql_type, values, layout):
    postgres.execute("CREATE DOMAIN sku AS int; CREATE TYPE drink AS ENUM ('tea', 'rum')")
    items = f"CAST('{{{values[0]},{values[1]}}}' AS {sql_type}[])"
    item = items if layout == "baskets" else f"CAST(unnest({items}) AS {sql_type})"
    postgres.execute(
        f"CREATE TABLE typed_sales AS SELECT 1 AS tid, {item} AS item, ({items})[2] AS shop"
    )
    options = {"con": postgres, "layout": layout, "by": "shop"}
    rules = mine("typed_sales", min_count=1, **options).rules
    expected = [(values[1], values[:1], values[1:], 1), (values[1], values[1:], values[:1], 1)]
    for relation in (rules, score(rules, "typed_sales", **options)):
        assert sorted(row[:4] for row in relation.fetchall()) == expected


def test_numbers_over_38_digits_are_rejected(postgres):
    result = mine("SELECT 1 AS tid, 1e40 AS item", con=postgres, min_count=1)
    with pytest.raises(AprioriError, match="over 38 digits"):
        result.itemsets.fetchall()


def test_citext_requires_case_folding(postgres):
    postgres.execute("CREATE EXTENSION citext")
    source = "SELECT tid, item::citext FROM (VALUES (1, 'Tea'), (2, 'TEA')) AS v(tid, item)"
    for options, hint in (({}, "`ignore_case`"), ({"item": "tid", "by": "item"}, "lower")):
        with pytest.raises(SourceError, match=hint):
            mine(source, con=postgres, min_count=1, **options)
    assert get_itemset_counts(mine(source, con=postgres, ignore_case=True).itemsets) == {"tea": 2}


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_non_utf8_database(postgres, postgres_url, encoding):
    import psycopg

    name = encoding.lower()
    postgres.execute(
        f"CREATE DATABASE {name} ENCODING {encoding} TEMPLATE template0 LOCALE_PROVIDER libc"
    )
    with psycopg.connect(postgres_url, dbname=name) as con:
        source = "SELECT 1 AS tid, unnest(ARRAY['café', 'thé']) AS item, 'é' AS crémerie"
        result = mine(source, con=con, min_count=1, exclude="thé", by="crémerie")
        result.save(itemsets="trouvés")
        assert result.itemsets.fetchall() == [("é", ["café"], 1, 1, 1.0)]
        assert con.info.parameter_status("client_encoding") == encoding
        with pytest.raises(AprioriError, match="byte sequence"):
            mine(
                "SELECT 1 AS tid, 'Ł' AS item" if name == "latin1" else INVALID_UTF8_QUERY,
                con=con,
                min_count=1,
            ).itemsets.fetchall()


def test_old_server_and_pipeline_mode_are_rejected(pg, monkeypatch):
    with pg.pipeline(), pytest.raises(AprioriError, match="pipeline mode"):
        mine("sales", con=pg)
    monkeypatch.setattr("apriori_sql.engines.postgres_connection.MIN_VERSION", 99)
    with pytest.raises(AprioriError, match=r"^PostgreSQL 99 or later is required"):
        mine("SELECT 1 AS tid, 1 AS item", con=pg)
