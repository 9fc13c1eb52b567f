"""Time `related`, `across`, `within` and `target` against a plain `mine` call on Online Retail."""

import functools
import tempfile
import warnings
from pathlib import Path
from typing import Any

import duckdb

import apriori_sql
from benchmarks.datasets import attach_online_retail
from benchmarks.measurement import run_in_subprocess, time_call
from benchmarks.output import format_seconds, print_header, print_row

_THRESHOLDS = {"min_support": 0.005, "min_confidence": 0.5}


def _create_tables(con: Any, source_sql: str, copy_count: int) -> None:
    """Every copy after the first drops a different 5% of the rows, so few baskets are identical."""
    con.execute(f"""
        CREATE TABLE sales AS
        SELECT tid || '/' || range AS tid, item, item[:3] AS category, region
        FROM ({source_sql}), range({copy_count})
        WHERE range = 0 OR hash(tid || '/' || item || '/' || range) % 20 > 0;
        CREATE TABLE outcomes AS
        SELECT tid, item FROM sales
        UNION ALL
        SELECT tid, 'abroad=' || (min(region) <> 'United Kingdom') FROM sales GROUP BY tid
    """)


def _mine_part(con: Any, source: str, part: str, **options: Any) -> None:
    with apriori_sql.mine(source, con=con, **options) as result:
        getattr(result, part)


def _time_against_baselines(con: Any, size_label: str, rounds: int) -> None:
    mine_rules = functools.partial(_mine_part, con, part="rules", **_THRESHOLDS)
    # name: (measured call, baseline call, target ratio)
    cases = {
        "related": (
            lambda: apriori_sql.keep(apriori_sql.related, "sales", con=con).close(),
            lambda: _mine_part(con, "sales", "itemsets", min_count=2, max_length=2),
            1.5,
        ),
        "across": (lambda: mine_rules("sales", across="category"), lambda: mine_rules("sales"), 1),
        "within": (lambda: mine_rules("sales", within="category"), lambda: mine_rules("sales"), 1),
        "target": (
            lambda: mine_rules("outcomes", target="abroad"),
            lambda: mine_rules("outcomes"),
            1,
        ),
    }
    for name, (run_feature, run_baseline, target_ratio) in cases.items():
        seconds, _ = time_call(run_feature, rounds)
        baseline_seconds, _ = time_call(run_baseline, rounds)
        print_row(
            f"{name}, {size_label}",
            format_seconds(seconds),
            format_seconds(baseline_seconds),
            f"{seconds / baseline_seconds:.2f}",
            target_ratio,
        )


def _time_related_under_memory_limit(path: Path) -> tuple[float, int]:
    con = duckdb.connect(path, read_only=True, config={"memory_limit": "1GB"})
    con.execute("SET enable_progress_bar = false")
    return time_call(lambda: len(apriori_sql.related("sales", con=con)))


def run_item_constraints_suite(
    source_sql: str | None = None, row_count: int = 10_000_000, rounds: int = 3
) -> None:
    """`source_sql` selects tid, item and region as text. The default is Online Retail."""
    warnings.simplefilter("ignore", apriori_sql.AprioriWarning)
    columns = ["Question", "Seconds", "Plain run", "Ratio", "Goal"]
    print_header("Questions, beside a plain run", columns)
    for copy_count in (1, 10):
        with duckdb.connect() as con:
            con.execute("SET enable_progress_bar = false")
            _create_tables(con, source_sql or attach_online_retail(con), copy_count)
            _time_against_baselines(con, f"x {copy_count}", rounds if copy_count == 1 else 1)

    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "many_items.duckdb")
        with duckdb.connect(path) as con:
            con.execute(f"""
                SET enable_progress_bar = false;
                CREATE TABLE sales AS
                SELECT CAST(range // 10 AS INT) AS tid,
                  CAST(floor(50000 * pow(hash(range) % 1000003 / 1000003, 2)) AS INT) AS item
                FROM range({row_count})
            """)
        result = run_in_subprocess(_time_related_under_memory_limit, path)
    seconds, result_row_count = result.value
    print_header("Under a memory limit of 1GB", ["Job", "Seconds", "Peak MB", "Rows"])
    print_row(
        f"related, 50,000 items, {row_count:,} rows",
        format_seconds(seconds),
        f"{result.peak_megabytes:,.0f}",
        f"{result_row_count:,}",
    )
