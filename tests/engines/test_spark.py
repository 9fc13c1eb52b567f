"""Spark-specific behavior. The shared suites check its mining results."""

import math
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import (
    FIVE_BASKETS,
    create_table_sql,
    get_rule_confidences,
    parse_baskets,
    run_cli_process,
)
from random_cases import check_against_oracle, generate_basket_items
from surfaces import SparkSurface

from apriori_sql import (
    AprioriError,
    EngineError,
    OptionError,
    SaveError,
    SourceError,
    Tuning,
    mine,
    recommend,
    score,
)
from apriori_sql.engines import connect
from apriori_sql.sqlgen import step

pytestmark = [pytest.mark.engines, pytest.mark.spark]


@pytest.fixture
def session(spark):
    return SparkSurface(spark).connect(create_table_sql(parse_baskets(FIVE_BASKETS)))


def get_session_state(session):
    views = {table.name for table in session.catalog.listTables()}
    return views, set(session.sparkContext._jsc.getPersistentRDDs()), session.conf.getAll


def test_dataframe_input_and_output_leave_no_state(session):
    frame = session.sql("SELECT collect_list(item) AS items FROM sales GROUP BY tid").cache()
    frame.count()
    original_state = get_session_state(session)
    with mine(frame, layout="baskets", item="items", min_count=3) as result:
        assert result.to_spark("itemsets").filter("length = 2").first()["itemset"] == ["a", "b"]
        assert "Join" not in result.to_spark()._jdf.queryExecution().analyzed().toString()
        assert get_rule_confidences(score(result.rules, "sales", con=session)) == {
            "a>b": 0.75,
            "b>a": 1,
        }
        recommendations = recommend(result.rules, "sales", con=session).select("rank, item")
        assert (recommendations.types, recommendations.fetchall()) == (
            ["BIGINT", "VARCHAR"],
            [(1, "b")],
        )
    with pytest.raises(SourceError, match="CAST_INVALID_INPUT"):
        mine("sales", con=session, where="CAST(item AS INT) > 0", min_count=1)
    views, cached, settings = get_session_state(session)
    assert (views, settings) == (original_state[0], original_state[2])
    assert cached <= original_state[1]  # RDDs of earlier tests may be garbage-collected
    frame.unpersist()


def test_baskets_are_numbered_without_window_function(session, trace):
    with mine("sales", con=session, min_count=3, label="tid", measures="p_value") as result:
        rows = result.rules.select("antecedent_labels, round(p_value, 9)").fetchall()
        assert rows == [(["0"], 0.4)] * 2
    for numbering_step in (step.encode.number_baskets, step.encode.close_number_gaps):
        [statement] = trace.get_statements(numbering_step)
        assert " OVER " not in statement


def test_few_long_baskets_use_multiple_partitions(spark, monkeypatch, trace):
    from apriori_sql.engines.spark import Spark

    partition_counts = {}
    drop_table = Spark.drop_table

    def record_partition_count_and_drop(engine, name):
        partition_counts[name] = engine.get_dataframe(name).rdd.getNumPartitions()
        drop_table(engine, name)

    monkeypatch.setattr(Spark, "drop_table", record_partition_count_and_drop)
    source = (
        "SELECT id DIV 200 AS tid, id % 200 AS item FROM range(0, 60000, 1, 2) WHERE id % 7 > 0"
    )
    with mine(source, con=spark, min_count=250, max_length=2, strategy="sparse") as result:
        # Only items congruent modulo 7 form frequent pairs: four classes of 29, three of 28.
        assert len(result.itemsets) == 200 + 4 * math.comb(29, 2) + 3 * math.comb(28, 2)
    [statement] = trace.get_statements(step.counting.remove_long_baskets)
    table = re.match(r"CREATE TEMP TABLE (\w+)", statement)[1]
    assert partition_counts[table] > 1


def test_multi_partition_result_matches_oracle(spark, monkeypatch):
    monkeypatch.setattr("apriori_sql.engines.spark_tables.SINGLE_PARTITION_THRESHOLD", 0)
    options = {"min_count": 9, "max_length": 3, "by": "shop", "strategy": "sparse"}
    check_against_oracle(SparkSurface(spark), generate_basket_items(130, seed=2), options)


def test_lower_bound_check_runs_on_large_level(session, trace):
    with mine("sales", con=session, min_count=2, tuning=Tuning(small_join_count=0)) as result:
        assert len(result.itemsets) == 7
    assert trace.count_executions(step.mining.prefix_class_bounds)


def test_small_statement_has_one_task_per_stage(session):
    context = session.sparkContext
    with mine("sales", con=session, min_count=3) as result:
        context.setJobGroup("rules", "")
        assert len(result.rules) == 2
    tracker = context.statusTracker()
    jobs = map(tracker.getJobInfo, tracker.getJobIdsForGroup("rules"))
    stages = [tracker.getStageInfo(stage) for job in jobs for stage in job.stageIds]
    assert max(stage.numTasks for stage in stages) == 1


def test_concurrent_threads_restore_settings(session):
    def count_itemsets(min_count):
        with mine("sales", con=session, min_count=min_count, max_length=1) as result:
            return len(result.itemsets)

    original_state = get_session_state(session)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(count_itemsets, (3, 4))) == [3, 1]
    assert get_session_state(session) == original_state


def test_connect_dataframe_input_leaves_no_state(spark, spark_connect):
    frame = (
        SparkSurface(spark_connect)
        .connect(create_table_sql(parse_baskets(FIVE_BASKETS)))
        .table("sales")
        .cache()
    )
    original_state = spark_connect.catalog.listTables(), spark_connect.conf.getAll
    with mine(frame, min_count=3) as result:
        assert result.to_spark("itemsets").filter("length = 2").first()["itemset"] == ["a", "b"]
    assert (spark_connect.catalog.listTables(), spark_connect.conf.getAll) == original_state
    assert frame.storageLevel.useMemory
    frame.unpersist()
    assert spark._jsparkSession.sharedState().cacheManager().isEmpty()


def test_connect_size_estimates_do_not_grow(spark_connect, connect_url, monkeypatch):
    from apriori_sql.engines.spark import Spark

    monkeypatch.setattr("apriori_sql.engines.spark_tables.SINGLE_PARTITION_THRESHOLD", 0)
    engine = Spark(type(spark_connect)(connect_url))  # not the active session
    engine.create_table("t0", "SELECT id FROM range(9)")
    for index in range(3):
        engine.create_table(
            f"t{index + 1}", f"SELECT id FROM t{index} a JOIN t{index} b USING (id)"
        )
    [(plan,)] = engine.fetch_rows("EXPLAIN COST SELECT * FROM t3")
    for index in range(4):
        engine.drop_table(f"t{index}")
    engine.close()
    assert re.search(r"sizeInBytes=\S+ (\w+)", plan)[1] == "B"


def test_old_version_is_rejected(spark_connect, monkeypatch):
    monkeypatch.setattr("apriori_sql.engines.spark.MIN_VERSION", 99)
    with pytest.raises(OptionError, match=r"Spark 99\.0 or later is required"):
        mine("missing", con=spark_connect)


@pytest.mark.parametrize("session_fixture", ["spark", "spark_connect"])
def test_save_creates_and_replaces_tables(request, session_fixture, tmp_path):
    session = request.getfixturevalue(session_fixture)
    directory = tmp_path / "external"
    session.sql("CREATE DATABASE mart")
    request.addfinalizer(lambda: session.sql("DROP DATABASE mart CASCADE"))
    session.sql(
        "CREATE TABLE mart.sales AS "
        r"SELECT 1 AS tid, explode(array('$\{a}', '$\{b}', '')) AS `it``em`"
    )
    session.sql(
        f"CREATE TABLE mart.external USING orc LOCATION '{directory}' "
        "AS SELECT array('old') AS itemset, 1 AS count, 1.0 AS support"
    )
    session.range(1).createOrReplaceTempView("shadowed")

    def read_itemsets(table):
        return sorted(row.itemset for row in session.table(table).collect())

    options = {"con": session, "item": "it`em", "min_count": 1, "max_length": 1}
    with mine("`mart`.`sales`", exclude=["${b}"], **options) as result:
        for name, message in (
            ("mart.sales", "never"),
            ("shadowed", "would shadow"),
            ("no.x", "does not exist"),
        ):
            with pytest.raises(SaveError, match=message):
                result.save(itemsets=name, replace=True)
        # Create a table, replace one with different columns, then one with the same columns.
        for name in ("`mart`.`new`", "mart.external", "mart.external"):
            result.save(itemsets=name, replace=True)
            assert read_itemsets(name) == [[""], ["${a}"]]
    assert session.catalog.getTable("mart.external").tableType == "EXTERNAL"
    assert session.read.orc(str(directory)).count() == 2
    assert {
        name for _, name, temporary in session.sql("SHOW TABLES IN mart").collect() if not temporary
    } == {"sales", "new", "external"}


def test_failed_save_is_undone(spark):
    from apriori_sql.engines.spark import Spark

    template = (
        "SELECT array('{}') AS itemset, CAST(id + {} AS INT) AS count, 1D AS support FROM range(1)"
    )
    spark.sql(f"CREATE TABLE existing AS {template.format('old', 0)}")
    selects = [("created", template.format("new", 0)), ("existing", template.format("new", 2**40))]
    with pytest.raises(EngineError, match="OVERFLOW"):
        Spark(spark).save(selects, replace=True, has_baskets=True)
    assert [row.itemset for row in spark.table("existing").collect()] == [["old"]]
    assert not spark.catalog.tableExists("created")


@pytest.mark.parametrize(
    ("clause", "feature"),
    [
        ("PARTITIONED BY (length)", "partitioning"),
        ("TBLPROPERTIES ('team' = 'sales')", "properties"),
        ("CLUSTERED BY (count) INTO 2 BUCKETS", "bucketing"),
        ("COMMENT 'nightly' OPTIONS (compression 'gzip')", "comment, options"),
    ],
)
def test_table_definition_is_preserved(spark, request, clause, feature):
    from apriori_sql.engines.spark import Spark

    select = "SELECT array('{}') AS itemset, {} AS length, 1 AS count, 1D AS support"
    spark.sql(f"CREATE TABLE defined USING parquet {clause} AS {select.format('old', 1)}")
    request.addfinalizer(lambda: spark.sql("DROP TABLE defined"))
    definition = spark.sql("SHOW CREATE TABLE defined").collect()
    select = select.format("new", 2)
    selects = [("unwritten", select), ("defined", select + ", 2 AS value")]
    with pytest.raises(SaveError, match=f"would lose its {feature}\\."):
        Spark(spark).save(selects, replace=True, has_baskets=True)
    assert not spark.catalog.tableExists("unwritten")
    Spark(spark).save([("defined", select)], replace=True, has_baskets=True)
    assert [row.itemset for row in spark.table("defined").collect()] == [["new"]]
    assert spark.sql("SHOW CREATE TABLE defined").collect() == definition


def test_closing_connection_leaves_caller_session_unchanged(spark, connect_url):
    original_settings = spark.conf.getAll
    for database in ("spark:", "spark:local[1]", connect_url):
        connect(database).close()
        assert (spark.range(3).count(), spark.conf.getAll) == (3, original_settings)
        assert type(spark).builder.getOrCreate() is spark


def test_cli_through_connect(connect_url):
    source = "SELECT id AS tid, 7 AS item FROM range(3)"
    process = run_cli_process(
        "itemsets", source, "--db", connect_url, "--min-count", "3", "--max-length", "1"
    )
    assert process.stdout.splitlines()[1:] == ["[7],1,3,1.0"], process.stderr
    failed_process = run_cli_process("itemsets", "SELECT missing", "--db", connect_url)
    assert re.fullmatch("(Warning: .*\n)*Error: .*UNRESOLVED_COLUMN.*\n", failed_process.stderr)


def test_invalid_connect_url_error_omits_token(spark_environment, monkeypatch):
    monkeypatch.setattr("apriori_sql.engines.spark._CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as unresponsive_socket:
        unresponsive_socket.bind(("127.0.0.1", 0))
        address = f"sc://127.0.0.1:{unresponsive_socket.getsockname()[1]}"
        for parameters, message in (
            ("/;token=s3cret", "No Spark Connect"),
            ("/;s3cret", "must have the form"),
        ):
            with pytest.raises(AprioriError, match=message) as error_info:
                connect(address + parameters, writes=False)
            assert "s3cret" not in str(error_info.value)


def test_cli_on_two_worker_cluster(spark_environment, tmp_path):
    source = "SELECT id DIV 3 AS tid, id % 3 + id DIV 3 % 2 AS item FROM range(0, 3600, 1, 5)"
    options = ("--db", "spark:local-cluster[2,1,1024]", "--min-count", "700")
    process = run_cli_process("itemsets", source, *options, cwd=tmp_path)
    expected = ["[1],1,1200,1.0", '"[1,2]",2,1200,1.0', "[2],1,1200,1.0"]
    assert process.stdout.splitlines()[1:] == expected, process.stderr
