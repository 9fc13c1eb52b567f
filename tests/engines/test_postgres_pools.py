"""PostgreSQL behind PgBouncer or SQLAlchemy, and in long transactions."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import (
    FIVE_BASKETS,
    create_table_sql,
    get_itemset_counts,
    get_rule_confidences,
    parse_baskets,
    run_cli,
)
from postgres_server import start_pgbouncer
from random_cases import check_against_oracle, generate_basket_items
from surfaces import PostgresSurface

from apriori_sql import AprioriError, LimitError, OptionError, SourceError, mine, score

pytestmark = [pytest.mark.engines, pytest.mark.postgres]

EXPECTED_RULES = {"a>b": 0.75, "b>a": 1}


@pytest.fixture
def admin(postgres):
    """A separate connection, which sees only committed changes."""
    return PostgresSurface(postgres).connect(create_table_sql(parse_baskets(FIVE_BASKETS)))


@pytest.fixture
def connect(admin):
    import psycopg

    return psycopg.connect


@pytest.fixture
def busy_pooler(connect, pooler_url):
    def generate_load():
        with connect(pooler_url, autocommit=True, prepare_threshold=None) as client:
            while not stop_event.is_set():
                client.execute("SELECT pg_sleep(0.003)")

    stop_event = threading.Event()
    with ThreadPoolExecutor(3) as pool:
        futures = [pool.submit(generate_load) for _ in range(3)]
        yield pooler_url
        stop_event.set()
    for future in futures:
        future.result()


@pytest.fixture
def sqlalchemy_engine(need, admin, postgres_url):
    need("sqlalchemy")
    import sqlalchemy

    engine = sqlalchemy.create_engine(postgres_url.replace("://", "+psycopg://"))
    yield engine
    engine.dispose()


def count_work_tables(con):
    query = r"SELECT count(*) FROM pg_class WHERE relname LIKE 'apriori\_%'"
    return fetch_value(con, query)


def fetch_value(con, query):
    return con.execute(query).fetchone()[0]


def has_rules_table(admin):
    return fetch_value(admin, "SELECT to_regclass('rules') IS NOT NULL")


@pytest.mark.parametrize("autocommit", [True, False])
def test_pgbouncer_calls_leave_no_work_tables(admin, connect, busy_pooler, autocommit):
    def commit_and_check_cleanup():
        assert (con.info.transaction_status.name == "IDLE") == autocommit
        con.commit()
        assert count_work_tables(admin) == 0

    with connect(busy_pooler, autocommit=autocommit) as con:
        result = mine("sales", con=con, min_count=3, consequent_in=["a", "b"], value="tid")
        commit_and_check_cleanup()
        assert get_rule_confidences(result.rules) == EXPECTED_RULES
        commit_and_check_cleanup()
        result.save(itemsets="itemsets", rules="rules")
        commit_and_check_cleanup()
        assert get_itemset_counts(result.itemsets) == {"a": 4, "b": 3, "c": 3, "ab": 3}
        assert get_rule_confidences(score(result.rules, "sales", con=con)) == EXPECTED_RULES
        with pytest.raises(SourceError):
            mine("sales", con=con, where="item::int > 0")
        limited_result = mine("sales", con=con, min_count=1, max_rules=1)
        with pytest.raises(LimitError):
            limited_result.rules.fetchall()
        assert len(limited_result.itemsets) == 7
        result.close()
        commit_and_check_cleanup()
    assert fetch_value(admin, "SELECT count(*) FROM rules") == 2


def test_pgbouncer_result_matches_oracle(connect, busy_pooler):
    with connect(busy_pooler, autocommit=True) as con:
        check_against_oracle(
            PostgresSurface(con), generate_basket_items(130, seed=2), {"min_count": 9, "by": "shop"}
        )


@pytest.mark.parametrize("autocommit", [True, False])
def test_statement_mode_error_names_cause_and_fix(connect, postgres_url, pooler_url, autocommit):
    with (
        start_pgbouncer(postgres_url, "statement") as url,
        connect(url, autocommit=autocommit) as con,
        pytest.raises(AprioriError, match=r"not allowed in statement pooling mode.*pool_mode"),
    ):
        mine("sales", con=con)


def test_disconnect_error_has_server_message(sqlalchemy_engine):
    with pytest.raises(AprioriError, match="terminating connection due to administrator"):
        mine(
            "SELECT * FROM sales WHERE pg_terminate_backend(pg_backend_pid())",
            con=sqlalchemy_engine,
        )


def test_cli_saves_through_pgbouncer(admin, busy_pooler):
    process = run_cli("rules", "sales", "--db", busy_pooler, "--min-count", "3", "--into", "rules")
    assert process.returncode == 0, process.stderr
    assert (fetch_value(admin, "SELECT count(*) FROM rules"), count_work_tables(admin)) == (2, 0)


@pytest.mark.parametrize("url_fixture", ["postgres_url", "pooler_url"])
def test_save_without_autocommit_is_committed_by_caller(request, admin, connect, url_fixture):
    with connect(request.getfixturevalue(url_fixture)) as con:
        with mine("sales", con=con, min_count=3) as result:
            con.commit()
            for end_transaction in (con.rollback, con.commit):
                result.save(rules="rules")
                assert not has_rules_table(admin)
                end_transaction()
        assert con.info.transaction_status.name == "IDLE"
        assert (has_rules_table(admin), count_work_tables(admin)) == (True, 0)


def test_close_is_safe_in_failed_transaction_and_after_disconnect(connect, postgres_url):
    with connect(postgres_url) as con:
        result = mine("sales", con=con, min_count=3)
        with pytest.raises(Exception, match="by zero"):
            con.execute("SELECT 1 / 0")
        result.close()
        con.rollback()
    result.close()
    assert "closed" in repr(result)


def test_hundred_runs_in_one_transaction_hold_bounded_locks(admin, connect, postgres_url):
    with connect(postgres_url) as con:
        for _ in range(100):
            with mine("sales", con=con, min_count=3) as result:
                result.save(rules="rules", replace=True)
        lock_count = fetch_value(con, "SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()")
        assert lock_count < 3200  # half of the default lock table
    assert (fetch_value(admin, "SELECT count(*) FROM rules"), count_work_tables(admin)) == (2, 0)


def test_sqlalchemy_engine_returns_connection_after_each_call(admin, sqlalchemy_engine):
    result = mine("sales", con=sqlalchemy_engine, min_count=3)
    assert (sqlalchemy_engine.pool.checkedout(), count_work_tables(admin)) == (0, 0)
    sqlalchemy_engine.dispose()
    result.save(rules="rules")
    assert get_rule_confidences(result.rules) == EXPECTED_RULES
    assert (
        has_rules_table(admin),
        sqlalchemy_engine.pool.checkedout(),
        count_work_tables(admin),
    ) == (True, 0, 0)


def test_sqlalchemy_connection_is_committed_by_caller(admin, sqlalchemy_engine):
    with sqlalchemy_engine.connect() as con, mine("sales", con=con, min_count=3) as result:
        result.save(rules="rules")
        assert not has_rules_table(admin)
        con.commit()
    assert (has_rules_table(admin), count_work_tables(admin)) == (True, 0)
    result.close()


def test_sqlalchemy_with_other_driver_is_rejected(need):
    need("sqlalchemy")
    import sqlalchemy

    with pytest.raises(OptionError, match=r"postgresql\+psycopg://"):
        mine("sales", con=sqlalchemy.create_engine("sqlite://"))
