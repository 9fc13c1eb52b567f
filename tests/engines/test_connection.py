"""Mining on the caller's DuckDB connection: cleanup, transactions, memory limits and saving."""

import gc
import logging
import os
import signal
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from helpers import NINE_BASKETS, get_itemset_counts, get_rule_confidences, list_temporary_objects

from apriori_sql import (
    AprioriError,
    EngineError,
    LimitError,
    SaveError,
    SourceError,
    compare,
    connect,
    keep,
    mine,
    related,
    sequences,
)

LONG_RUNNING_QUERY = (
    "SELECT 1 AS tid, sum(a.range % 7 * b.range) AS item FROM range(1000000) a, range(1000000) b"
)


def get_settings(con):
    return con.execute("SELECT name, value FROM duckdb_settings()").fetchall()


def list_permanent_tables(con):
    query = "SELECT table_name FROM duckdb_tables() WHERE NOT temporary ORDER BY ALL"
    return [name for (name,) in con.execute(query).fetchall()]


def connect_with_memory_limit(memory_limit, spill_directory):
    return duckdb.connect(
        config={"memory_limit": memory_limit, "threads": 2, "temp_directory": str(spill_directory)}
    )


def test_mining_leaves_no_tables_settings_or_output(con, capfd):
    con.execute("SET perfect_ht_threshold = 9")
    original_settings = get_settings(con)
    with mine("sales", con=con, min_count=2, strategy="sparse") as result:
        assert (len(result.itemsets), len(result.rules)) == (7, 12)
        assert get_settings(con) == original_settings
    assert list_temporary_objects(con) == []
    assert capfd.readouterr() == ("", "")
    result.close()
    with pytest.raises(AprioriError, match="closed"):
        result.rules.fetchall()


def test_limit_error_leaves_no_tables_and_keeps_itemsets_readable(con):
    with pytest.raises(LimitError):
        mine("sales", con=con, min_count=1, max_itemsets=3)
    assert list_temporary_objects(con) == []
    with mine("sales", con=con, min_count=1, max_rules=3) as result:
        with pytest.raises(LimitError):
            result.rules.fetchall()
        assert len(result.itemsets) == 7
    assert list_temporary_objects(con) == []


def test_relation_outlives_its_result():
    rules = mine(NINE_BASKETS, min_count=2, min_confidence=0.7).rules
    gc.collect()
    assert len(rules.df()) == len(rules.pl()) == 6


def test_levels_reports_frequent_itemsets_per_length():
    levels = mine(NINE_BASKETS, min_count=2).levels
    assert levels.columns == ["length", "joined", "pruned", "frequent", "seconds"]
    assert [(row[0], row[3]) for row in levels.fetchall()] == [(1, 5), (2, 6), (3, 2)]


def test_source_is_scanned_once(con):
    con.execute("CREATE SEQUENCE rows_read")
    con.execute("CREATE VIEW counted AS FROM sales WHERE nextval('rows_read') > 0")
    assert len(mine("counted", con=con, value="tid", label="item").rules) == 12
    assert con.execute("SELECT currval('rows_read')").fetchall() == [(10,)]


def test_read_only_database_with_locked_configuration(tmp_path):
    database = tmp_path / "shop.duckdb"
    with duckdb.connect(database) as con:
        con.execute(f"CREATE TABLE sales AS FROM '{NINE_BASKETS}'")
    original_bytes = database.read_bytes()
    with duckdb.connect(database, read_only=True, config={"lock_configuration": True}) as con:
        for source in ("sales", con.table("sales"), NINE_BASKETS):
            result = mine(source, con=con, min_count=2, strategy="sparse")
            assert len(result.rules) == 24
        with pytest.raises(SaveError, match="read-only"):
            result.save(rules="rules")
    assert database.read_bytes() == original_bytes


@pytest.mark.parametrize(
    "setting",
    [
        "default_order = 'desc'",
        "default_null_order = 'nulls_first'",
        "default_collation = 'nocase'",
        "integer_division = true",
        "ieee_floating_point_ops = false",
        "preserve_insertion_order = false",
        "threads = 7",
    ],
)
def test_session_setting_does_not_change_result(con, setting):
    def mine_rules():
        result = mine("sales", con=con, top_itemsets=9, min_length=2, measures=["phi", "p_value"])
        return sorted(result.rules.fetchall())

    expected = mine_rules()
    con.execute(f"SET {setting}")
    assert mine_rules() == expected


def test_source_name_does_not_collide_with_work_tables(con):
    for name in ("basket_items", "frequent", "items", "apriori_rules", "apriori_1_joined"):
        con.execute(f"CREATE TEMP TABLE {name} AS FROM sales")
        assert len(mine(name, con=con, min_count=2).rules) == 12


def test_results_on_one_connection_are_independent(con):
    first, second = (mine("sales", con=con, min_count=count) for count in (2, 3))
    first.close()
    assert set(get_rule_confidences(second.rules)) == {"a>b", "b>a"}


@pytest.mark.parametrize("shares_connection", [True, False])
def test_concurrent_threads(con, shares_connection):
    def mine_and_save(index):
        with mine("sales", con=connections[index], min_count=2) as result:
            result.save(rules=f"rules_{index}")

    connections = [con if shares_connection else con.cursor() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(mine_and_save, range(4)))
    assert [len(con.table(f"rules_{index}")) for index in range(4)] == [12] * 4


def test_partially_fetched_query_does_not_interfere(con):
    con.execute("SELECT count(*) FROM sales").fetchone()
    result = mine("sales", con=con, min_count=2)
    con.execute("SELECT count(*) FROM sales").fetchone()
    assert len(result.rules) == 12


class TestInCallerTransaction:
    @pytest.fixture(autouse=True)
    def open_transaction(self, con):
        con.execute("BEGIN; INSERT INTO sales VALUES (9, 'z')")

    def assert_commit_succeeds(self, con):
        con.execute("COMMIT")
        assert len(con.table("sales")) == 11
        assert list_temporary_objects(con) == []

    @pytest.mark.parametrize(
        "where", ["item >= 'c'", "item IN (SELECT item FROM sales WHERE tid > 3)"]
    )
    def test_reads_uncommitted_rows_and_does_not_commit(self, con, where):
        with mine("sales", con=con, min_count=1, where=where) as result:
            assert get_itemset_counts(result.itemsets) == {"c": 3, "z": 1}
            result.save(rules="rules")
        con.execute("ROLLBACK")
        assert (list_permanent_tables(con), len(con.table("sales"))) == (["sales"], 10)

    @pytest.mark.parametrize(
        ("source", "options"),
        [
            ("missing", {}),
            ("SELEC 1", {}),
            ("FROM 'missing.parquet'", {}),
            ("sales", {"where": "regexp_matches(item, '(')"}),
            ("SELECT missing", {}),
            ("sales", {"tid": "missing"}),
            ("sales", {"where": "missing > 1"}),
            ("sales", {"where": "item >"}),
            ("sales", {"where": "CAST(item AS INTEGER) > 1"}),
            ("sales", {"where": "tid = 'one'"}),
            ("sales", {"where": "tid IN (SELECT CAST(item AS INTEGER) FROM sales WHERE tid = 9)"}),
            ("sales", {"where": "tid > (SELECT max(CAST(item AS INTEGER)) FROM sales)"}),
            ("sales", {"where": "EXISTS (FROM sales AS s WHERE s.item = source.tid)"}),
            ("sales", {"where": "random() < CAST(item AS INTEGER)"}),
            ("sales", {"value": "tid / (SELECT tid FROM sales)"}),
            ("sales", {"value": "CAST(item AS INTEGER)"}),
            ("sales", {"layout": "onehot"}),
            ("sales", {"taxonomy": "missing"}),
            ("sales", {"max_itemsets": 2}),
        ],
    )
    def test_invalid_argument_keeps_transaction_open(self, con, source, options):
        with pytest.raises(AprioriError) as error_info:
            mine(source, con=con, min_count=1, **options)
        assert "rolled back" not in str(error_info.value)
        self.assert_commit_succeeds(con)

    @pytest.mark.parametrize("name", ["bad.csv", "bad.parquet", "bad.jsonl"])
    def test_malformed_file_keeps_transaction_open(self, con, tmp_path, name):
        (tmp_path / name).write_text("tid,item\n1,a,b\n")
        with pytest.raises(SourceError):
            mine(tmp_path / name, con=con, min_count=1)
        self.assert_commit_succeeds(con)

    @pytest.mark.parametrize("name", ["sales", "missing.rules"])
    def test_rejected_save_keeps_transaction_open(self, con, name):
        with mine("sales", con=con, min_count=1) as result, pytest.raises(SaveError):
            result.save(itemsets="itemsets", rules=name)
        self.assert_commit_succeeds(con)
        assert list_permanent_tables(con) == ["sales"]

    def test_error_reports_aborted_transaction(self, con):
        with pytest.raises(SourceError, match="must be rolled back"):
            mine("SELECT tid, CAST(item AS INTEGER) AS item FROM sales", con=con, min_count=1)
        con.execute("ROLLBACK")
        assert list_temporary_objects(con) == []

    def test_rollback_invalidates_result(self, con):
        result = mine("sales", con=con, min_count=1)
        con.execute("ROLLBACK")
        with pytest.raises(AprioriError, match="mine again"):
            result.rules.fetchall()
        result.close()


def test_rules_are_recomputed_after_rollback(con):
    result = mine("sales", con=con, min_count=2)
    con.execute("BEGIN")
    assert len(result.rules) == 12
    con.execute("ROLLBACK")
    assert len(result.rules) == 12


@pytest.mark.parametrize("part", ["itemsets", "rules"])
def test_constrained_part_is_recomputed_after_rollback(con, part):
    with mine("sales", con=con, min_count=2, consequent_in="b") as result:
        con.begin()
        rows = sorted(getattr(result, part).fetchall())
        con.rollback()
        assert sorted(getattr(result, part).fetchall()) == rows != []
    assert list_temporary_objects(con) == []


def test_close_can_be_repeated_after_rollback(con):
    result = mine("sales", con=con, min_count=2)
    con.execute("BEGIN")
    result.close()
    con.execute("ROLLBACK")
    result.close()
    assert list_temporary_objects(con) == []


@pytest.mark.parametrize("options", [{"min_count": 2}, {"min_count": 2, "consequent_in": "b"}, {}])
def test_cleanup_does_not_depend_on_garbage_collection(con, options, request):
    """A table in a reference cycle is dropped by a later call, whose rollback would leak it."""
    request.addfinalizer(gc.enable)
    gc.disable()
    with mine("sales", con=con, **options) as result:
        gc.collect()
        con.begin()
        assert result.rules.fetchall()
        con.rollback()
    assert list_temporary_objects(con) == []


@pytest.mark.parametrize("in_transaction", [False, True])
def test_ctrl_c_cancels_running_statement(con, caplog, in_transaction):
    def schedule_interrupt(record):
        if record.getMessage().startswith("CREATE"):
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        return False

    caplog.set_level(logging.DEBUG, "apriori_sql.sql")
    caplog.handler.addFilter(schedule_interrupt)
    con.execute("BEGIN" if in_transaction else "SELECT 1")
    try:
        with pytest.raises(KeyboardInterrupt) as error_info:
            mine(LONG_RUNNING_QUERY, con=con, min_count=1)
    finally:
        caplog.handler.removeFilter(schedule_interrupt)
    if in_transaction:
        assert "rolled back" in error_info.value.__notes__[0]
        con.execute("ROLLBACK")
    assert list_temporary_objects(con) == []


def test_source_larger_than_memory_limit(tmp_path):
    con = connect_with_memory_limit("100MB", tmp_path)
    # One copy of these 6 million rows takes about 100 MB.
    source = (
        "SELECT range // 3 AS tid, (range // 3 % 1000) * 3 + range % 3 AS item FROM range(6000000)"
    )
    itemsets = mine(source, con=con, min_count=2000).itemsets
    assert itemsets.aggregate("count(*), min(count), max(count)").fetchall() == [(7000, 2000, 2000)]


@pytest.mark.parametrize(
    ("source", "itemset_count"),
    [
        # Each of 6,000 items is in the one wide basket and in a single-item basket.
        ("SELECT range AS item, unnest([range, -1]) AS tid FROM range(6000)", 6000),
        ("SELECT range AS tid, range % 2000 AS item FROM range(4000000)", 2000),
    ],
    ids=["one wide basket", "many identical baskets"],
)
def test_skewed_baskets_stay_within_memory_limit(tmp_path, source, itemset_count):
    con = connect_with_memory_limit("200MB", tmp_path)
    with warnings.catch_warnings(action="ignore"):
        assert len(mine(source, con=con, min_count=2, strategy="sparse").itemsets) == itemset_count


def test_out_of_memory_error_suggests_fix():
    con = duckdb.connect(config={"memory_limit": "20MB", "temp_directory": ""})
    with pytest.raises((SourceError, EngineError), match="more memory"):
        mine("SELECT range AS tid, range AS item FROM range(5000000)", con=con, min_count=1)
    assert list_temporary_objects(con) == []


def test_missing_table_error_has_engine_message_and_no_work_table(con):
    with mine("sales", con=con, min_count=2), pytest.raises(SourceError) as error_info:
        mine("sale", con=con)
    assert "the closest tables are 'sales'. Catalog Error" in str(error_info.value)


def test_unreadable_view_error_has_engine_message(con):
    con.execute("CREATE SCHEMA a; CREATE SCHEMA a.b; CREATE VIEW a.b.v AS SELECT tid FROM sales")
    con.execute("ALTER TABLE sales RENAME tid TO id")
    with pytest.raises(SourceError, match=r'cannot be read: Binder Error.*"tid"'):
        mine("a.b.v", con=con)


@pytest.mark.parametrize(
    "database",
    [
        "ducklake:postgres:dbname=lake password=s3cret user=a",
        "ducklake:postgres:password='a s3cret'",
        "ducklake:postgres:postgresql://a:s3cret@/lake",
    ],
)
def test_ducklake_string_is_passed_to_duckdb_and_redacted(monkeypatch, database):
    def fail_to_connect(path, read_only, config):  # the real call would download the extension
        raise duckdb.IOException(f"Cannot attach {path} with read_only={read_only}")

    monkeypatch.setattr(duckdb, "connect", fail_to_connect)
    with pytest.raises(
        EngineError, match=r"attach ducklake:postgres:.*read_only=True"
    ) as error_info:
        connect(database)
    assert "s3cret" not in str(error_info.value)


class TestSave:
    @pytest.fixture
    def result(self, con):
        con.execute("CREATE SCHEMA mart; CREATE VIEW recent AS FROM sales")
        return mine("recent", con=con, min_count=2)

    def test_saves_both_tables_under_qualified_names(self, con, result):
        result.save(itemsets="mart.sales", rules='mart."rules; of ""A"""')
        result.close()
        assert len(con.table("mart.sales")) == 7
        assert len(con.sql('FROM mart."rules; of ""A"""')) == 12

    def test_existing_table_requires_replace(self, con, result):
        result.save(rules="Rules")
        con.execute("DELETE FROM rules; CREATE VIEW strong AS FROM rules")
        with pytest.raises(SaveError, match="`replace`"):
            result.save(itemsets="itemsets", rules="rules")
        assert list_permanent_tables(con) == ["Rules", "sales"]
        result.save(rules="rules", replace=True)
        assert len(con.view("strong")) == 12

    @pytest.mark.parametrize("source", ["recent", "FROM sales WHERE tid < 0", None])
    def test_source_is_never_replaced(self, con, source):
        con.execute("CREATE VIEW recent AS FROM sales")
        result = mine(source or con.view("recent"), con=source and con, min_count=1)
        for target in ("sales", "SALES", "main.sales", "memory.sales", "recent"):
            with pytest.raises(SaveError):
                result.save(rules=target, replace=True)
            assert len(con.view("recent")) == 10

    @pytest.mark.parametrize("name", ["İşlemler", "ΠΩΛΗΣΕΙΣ"])
    def test_source_with_non_ascii_name_is_never_replaced(self, con, name):
        con.execute(f"CREATE TABLE {name} AS FROM sales")
        with pytest.raises(SaveError, match="never replaced"):
            mine(name, con=con, min_count=2).save(rules=name, replace=True)

    def test_failure_on_second_table_saves_nothing(self, con, result):
        other_connection = con.cursor()
        other_connection.execute("BEGIN; CREATE TABLE rules (id INTEGER)")
        with pytest.raises(SaveError, match="Nothing was saved"):
            result.save(itemsets="itemsets", rules="rules")
        assert list_permanent_tables(con) == ["sales"]

    def test_same_name_for_itemsets_and_rules_is_rejected(self, result):
        with pytest.raises(SaveError, match="both"):
            result.save(itemsets="output", rules="main.OUTPUT", replace=True)

    @pytest.mark.parametrize("columns", ["item", "tid, itemset", "count, support, itemset"])
    def test_table_without_result_columns_is_never_replaced(self, con, result, columns):
        con.execute(f"CREATE TABLE other AS FROM (SELECT 1, 2, 3) AS t({columns})")
        with pytest.raises(SaveError, match="holds no saved itemsets or rules"):
            result.save(itemsets="other", replace=True)
        assert con.table("other").fetchall() == [(1, 2, 3)]

    def test_result_with_other_groups_and_measures_is_replaced(self, con, result):
        mine("sales", con=con, min_count=1, by="tid", label="item", measures="phi").save(rules="r")
        result.save(rules="r", replace=True)
        assert con.table("r").columns == result.rules.columns

    @pytest.mark.parametrize("options", [{}, {"measures": "phi"}, {"by": "tid"}])
    def test_table_with_user_column_is_not_replaced(self, con, result, options):
        result.save(rules="rules")
        con.execute("ALTER TABLE rules ADD COLUMN \"My note\" VARCHAR DEFAULT 'checked'; BEGIN")
        with pytest.raises(SaveError, match="not part of the result: 'My note'"):
            mine("sales", con=con, min_count=1, **options).save("other", "rules", replace=True)
        con.execute("COMMIT")
        assert con.sql('SELECT "My note" FROM rules').fetchall() == [("checked",)] * 12
        assert list_permanent_tables(con) == ["rules", "sales"]

    def test_optional_result_columns_are_not_user_columns(self, con, result):
        options = {"con": con, "min_count": 1, "label": "item"}
        source = "SELECT *, tid % 2 AS shop, item AS time FROM sales"
        patterns = sequences(source, time="ascii(item)", **options)
        differences = compare(source, by="shop", **options)
        for name, answers in {
            "patterns": [
                patterns.part("sequences"),
                patterns.part("rules"),
                result.part("itemsets"),
            ],
            "differences": [differences.part(part) for part in ("rules", "itemsets", "rules")],
            "pairs": [keep(related, source, **options), keep(related, source, con=con)],
        }.items():
            for answer in answers:
                answer.save(name, replace=True)
                assert con.table(name).columns == answer.relation.columns

    def test_table_with_same_columns_keeps_index_and_comment(self, con, result):
        result.save(rules="rules")
        con.execute("CREATE INDEX by_lift ON rules (lift); COMMENT ON TABLE rules IS 'nightly'")
        mine("sales", con=con, min_count=3).save(rules="rules", replace=True)
        query = "SELECT index_count, comment FROM duckdb_tables() WHERE table_name = 'rules'"
        assert con.sql(query).fetchall() == [(1, "nightly")]
        assert set(get_rule_confidences(con.table("rules"))) == {"a>b", "b>a"}

    @pytest.mark.parametrize(
        ("current_schema", "name", "expected_table"),
        [
            ("main", "finance.mart.rules", "memory.finance.mart.rules"),
            ("main", "memory.finance.mart.rules", "memory.finance.mart.rules"),
            ("main", 'Finance.mart."a.b".rules', 'memory.finance.mart."a.b".rules'),
            ("main", "mart.rules", "memory.mart.rules"),
            ("finance.mart", "rules", "memory.finance.mart.rules"),
        ],
    )
    def test_saves_in_nested_schema(self, con, result, current_schema, name, expected_table):
        con.execute("CREATE SCHEMA finance; CREATE SCHEMA finance.mart")
        con.execute(f'CREATE SCHEMA finance.mart."a.b"; USE memory.{current_schema}')
        result.save(rules=name)
        result.save(rules=name, replace=True)
        assert len(con.sql(f"FROM {expected_table}")) == 12
        assert list_permanent_tables(con) == ["rules", "sales"]

    def test_nested_schema_is_distinct_from_schema_of_same_name(self, con, result):
        con.execute("CREATE SCHEMA mart.main; CREATE TABLE mart.main.lines AS FROM sales")
        result.save(rules="lines")
        assert len(mine("memory.mart.main.lines", con=con, min_count=2).rules) == 12
        with pytest.raises(SaveError, match=r"does not exist.*memory\.mart\.main"):
            result.save(rules="memory.mart.missing.rules")

    def test_unreachable_target_is_rejected(self, con, result):
        with pytest.raises(SaveError, match="private database"):
            mine(NINE_BASKETS, min_count=2).save(rules="rules")
        con.execute("CREATE TEMP TABLE shadowed AS SELECT 1")
        with pytest.raises(SaveError, match="would shadow"):
            result.save(rules="shadowed")

    def test_result_without_baskets_replaces_nothing(self, con, result, tmp_path):
        path = tmp_path / "rules.csv"
        empty_result = mine("sales", con=con, min_count=2, where="tid < 0")
        result.save(rules="rules")
        result.part("rules").write(path)
        original_bytes = path.read_bytes()
        with pytest.raises(SaveError, match="No basket was read"):
            empty_result.save(rules="rules", replace=True)
        with pytest.raises(SaveError, match="No basket was read"):
            empty_result.part("rules").write(path)
        assert (len(con.table("rules")), path.read_bytes()) == (12, original_bytes)
        empty_result.save(rules="new")
        mine("sales", con=con, min_count=9).save(rules="rules", replace=True)
        assert len(con.table("rules")) == len(con.table("new")) == 0
