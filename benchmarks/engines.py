"""Warm, interleaved timings: on PostgreSQL against k-way self-joins, and on Spark against MLlib."""

import functools
import math
import os
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import apriori_sql
from benchmarks.datasets import open_dataset
from benchmarks.measurement import time_call
from benchmarks.output import format_seconds, print_header, print_row
from tests import postgres_server

_LEADING_COLUMNS = ["Data, support", "Rows", "apriori_sql"]
_RATIO_COLUMNS = ["Ratio", "In the first round"]
_ROUNDS = 3  # JIT compilation speeds up the JVM for several rounds
_MAX_REPEATED_SECONDS = 60  # a longer run is not repeated


def _time_against_peer(name: str, run_own: Callable[[], int], run_peer: Callable[[], int]) -> None:
    own_times: list[float] = []
    peer_times: list[float] = []
    row_counts = []
    for _ in range(_ROUNDS):
        for run_miner, times in ((run_own, own_times), (run_peer, peer_times)):
            seconds, row_count = time_call(run_miner)
            times.append(seconds)
            row_counts.append(row_count)
        if max(own_times[-1], peer_times[-1]) > _MAX_REPEATED_SECONDS:
            break
    if len(set(row_counts)) > 1:
        raise SystemExit(f"Row counts differ between miners on {name}: {row_counts}")
    own_seconds, peer_seconds = statistics.median(own_times), statistics.median(peer_times)
    print_row(
        name,
        f"{row_counts[0]:,}",
        format_seconds(own_seconds),
        format_seconds(peer_seconds),
        f"{peer_seconds / own_seconds:.2f}",
        f"{peer_times[0] / own_times[0]:.2f}",
    )


def _mine_with_self_joins(con: Any, support: float) -> int:
    """Run textbook Apriori, with one column per item and a k-way self-join per level.

    Table f<k> holds the frequent k-itemsets and c<k> the candidates. Returns the itemset count.
    """
    basket_count = con.execute("SELECT count(DISTINCT tid) FROM sales").fetchone()[0]
    having = f"HAVING count(*) >= {math.ceil(support * basket_count)}"

    def create_table(name: str, select: str) -> int:
        row_count = con.execute(f"CREATE TEMP TABLE {name} AS {select}").rowcount
        con.execute(f"ANALYZE {name}")
        return int(row_count)

    level_count = create_table("f1", f"SELECT item AS i1 FROM sales GROUP BY 1 {having}")
    create_table("t", "SELECT * FROM sales WHERE item IN (SELECT i1 FROM f1)")
    con.execute("CREATE INDEX ON t (item, tid)")
    total_count, k = level_count, 2
    while level_count:
        positions = range(1, k + 1)
        if k == 2:
            occurrences_sql = """SELECT a.item AS i1, b.item AS i2
                FROM t a JOIN t b ON a.tid = b.tid AND a.item < b.item"""
        else:
            create_table(f"c{k}", _build_candidates_sql(k))
            joins = " ".join(
                f"JOIN t t{n} ON t{n}.item = c.i{n} AND t{n}.tid = t1.tid" for n in positions
            )
            occurrences_sql = f"SELECT c.* FROM c{k} c {joins}"
        level_count = create_table(
            f"f{k}", f"{occurrences_sql} GROUP BY {', '.join(map(str, positions))} {having}"
        )
        total_count, k = total_count + level_count, k + 1
    con.execute("DISCARD TEMP")
    return total_count


def _build_candidates_sql(k: int) -> str:
    """Return the join step and the prune step for the candidates of length `k`."""
    items = [*(f"p.i{n}" for n in range(1, k)), f"q.i{k - 1}"]
    conditions = [*(f"p.i{n} = q.i{n}" for n in range(1, k - 1)), f"p.i{k - 1} < q.i{k - 1}"]
    conditions += [
        f"({', '.join(items[:n] + items[n + 1 :])}) IN (SELECT * FROM f{k - 1})"
        for n in range(k - 2)
    ]
    columns = ", ".join(f"{item} AS i{n}" for n, item in enumerate(items, 1))
    return f"SELECT {columns} FROM f{k - 1} p, f{k - 1} q WHERE {' AND '.join(conditions)}"


def _save_itemsets(con: Any, support: float) -> int:
    with apriori_sql.mine("sales", con=con, min_support=support) as result:
        result.save(itemsets="mining_result", replace=True)
        return result.summary.itemsets or 0


def run_postgres_suite() -> None:
    import psycopg

    print_header("PostgreSQL, itemsets", [*_LEADING_COLUMNS, "Self-joins", *_RATIO_COLUMNS])
    with postgres_server.start_postgres() as url:
        for name, support in (("T10I4D100K", 0.005), ("chess", 0.85)):
            with psycopg.connect(url, autocommit=True) as con:
                con.execute("DROP TABLE IF EXISTS sales; CREATE TABLE sales (tid int, item int)")
                with con.cursor().copy("COPY sales FROM STDIN") as copy:
                    for row in open_dataset(name).table("sales").fetchall():
                        copy.write_row(row)
                con.execute("VACUUM ANALYZE sales")
                con.execute("SET work_mem = '128MB'; SET jit = off")  # apriori_sql's own settings
                _save_itemsets(con, 0.99)  # warm-up
                _time_against_peer(
                    f"{name}, {support}",
                    functools.partial(_save_itemsets, con, support),
                    functools.partial(_mine_with_self_joins, con, support),
                )


def run_spark_suite() -> None:
    from pyspark.ml.fpm import FPGrowth
    from pyspark.sql import SparkSession

    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    settings = {
        "spark.driver.memory": "8g",
        "spark.log.level": "OFF",
        "spark.sql.shuffle.partitions": "4",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()

    def run_apriori_sql(support: float = 0.001) -> int:
        options = {"min_support": support, "min_confidence": 0.5, "max_consequent": 1}
        with apriori_sql.mine("sales", con=session, **options) as result:
            return int(result.to_spark().count())

    def run_mllib(support: float = 0.001) -> int:
        baskets = session.sql("SELECT collect_set(item) AS items FROM sales GROUP BY tid").cache()
        model = FPGrowth(minSupport=support, minConfidence=0.5).fit(baskets)
        model.freqItemsets.cache()  # rule generation scans the itemsets twice
        row_count = model.associationRules.localCheckpoint().count()
        session.catalog.clearCache()
        return int(row_count)

    columns = [*_LEADING_COLUMNS, "MLlib", *_RATIO_COLUMNS]
    print_header("Spark, rules with one item on the right", columns)
    with tempfile.TemporaryDirectory() as directory:
        path = str(Path(directory, "sales.parquet"))
        open_dataset("T10I4D100K").table("sales").write_parquet(path)
        session.read.parquet(path).createOrReplaceTempView("sales")
        run_apriori_sql(0.003)  # JVM warm-up
        run_mllib(0.003)
        _time_against_peer("T10I4D100K, 0.001", run_apriori_sql, run_mllib)
    session.stop()
