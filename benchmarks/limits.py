"""Time start-up, the nightly jobs and the limit checks. A job returns (seconds, outcome)."""

import functools
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import duckdb

import apriori_sql
from apriori_sql.macros import render_script
from benchmarks.datasets import ensure_database, open_dataset
from benchmarks.features import EXECUTABLE
from benchmarks.measurement import run_in_subprocess, time_call
from benchmarks.output import format_seconds, print_header, print_row

FIXTURES = Path(__file__).parent.parent / "fixtures"
_NIGHTLY_DATASET = "retail resampled 10M"


def _time_limit_error(
    source: str, options: dict[str, Any], dataset: str = "chess"
) -> tuple[float, str]:
    con = open_dataset(dataset)
    start_time = time.perf_counter()
    try:
        apriori_sql.mine(source, con=con, **options).rules  # noqa: B018
    except apriori_sql.LimitError:
        return time.perf_counter() - start_time, "limit exceeded"
    raise AssertionError(f"Expected LimitError for {source!r} with {options}.")


def _time_macro_limit_error(min_count: int) -> tuple[float, str]:
    con = open_dataset("Online Retail").execute(render_script())
    start_time = time.perf_counter()
    try:
        con.execute(f"SELECT count(*) FROM apriori_rules('sales', min_count := {min_count})")
    except duckdb.InvalidInputException:
        return time.perf_counter() - start_time, "limit exceeded"
    raise AssertionError(f"Expected a limit error from apriori_rules with `min_count` {min_count}.")


def _time_nine_baskets() -> tuple[float, str]:
    path = FIXTURES / "nine_baskets.csv"
    seconds, _ = time_call(lambda: apriori_sql.mine(path, min_count=2).rules.fetchall(), 9)
    return seconds, "median of 9"


def _time_nine_baskets_in_shell() -> tuple[float, str]:
    command = [EXECUTABLE, "rules", FIXTURES / "nine_baskets.csv", "--min-count", "2"]
    baseline = [sys.executable, "-c", "import duckdb; duckdb.connect()"]
    run_process = functools.partial(subprocess.run, check=True, capture_output=True)
    seconds, _ = time_call(lambda: run_process(command), 9)
    baseline_seconds, _ = time_call(lambda: run_process(baseline), 9)
    return seconds, f"{seconds / baseline_seconds:.1f} times starting Python and DuckDB"


def _time_recommend() -> tuple[float, str]:
    con = open_dataset("T10I4D100K x 10")
    result = apriori_sql.mine(
        "FROM sales WHERE tid <= 100000", con=con, min_support=0.002, min_confidence=0.5
    )
    rules = result.rules.order("hash(antecedent, consequent)").limit(10_000)
    seconds, recommendations = time_call(lambda: apriori_sql.recommend(rules, "sales", con=con))
    return seconds, f"{len(recommendations):,} recommendations"


def _time_related(dataset: str) -> tuple[float, str]:
    con = open_dataset(dataset)
    seconds, rows = time_call(lambda: apriori_sql.related("sales", con=con))
    return seconds, f"{len(rows):,} rows"


def _time_serving(function_name: str) -> tuple[float, str]:
    con = open_dataset(_NIGHTLY_DATASET)
    saved = apriori_sql.related("FROM sales WHERE tid < 100000", con=con)
    seconds, rows = time_call(lambda: getattr(apriori_sql, function_name)(saved, "sales", con=con))
    return seconds, f"{len(rows):,} row{'s' * (len(rows) != 1)}"


def _time_many_groups(by: str | None) -> tuple[float, str]:
    # The groups have disjoint items, so the rules are the same with and without `by`.
    con = open_dataset("chess")
    con.execute("""CREATE TEMP TABLE shop_sales AS SELECT range AS shop, tid + range * 10000 AS tid,
        item + range * 100 AS item FROM sales, range(1000)
        WHERE (tid + range) % 32 = 0 AND item < 20""")
    options = {"by": by, "min_count": 40, "min_confidence": 0.9}
    seconds, rules = time_call(lambda: apriori_sql.mine("shop_sales", con=con, **options).rules)
    return seconds, f"{len(rules):,} rules"


def run_limits_suite() -> None:
    basket_sql = "SELECT 1 AS tid, range AS item FROM range({})"
    # name: (function, *arguments)
    jobs = {
        "Nine baskets from CSV, Python, warm": (_time_nine_baskets,),
        "Nine baskets, the whole command": (_time_nine_baskets_in_shell,),
        "Recommend for 1M baskets from 10,000 rules": (_time_recommend,),
        "Related items of 1.5M rows": (_time_related, "retail resampled 1500K"),
        "Recommend for 1M baskets from related items": (_time_serving, "recommend"),
        "Evaluate those on 1M baskets": (_time_serving, "evaluate"),
        "1,000 groups": (_time_many_groups, "shop"),
        "The same rows ungrouped": (_time_many_groups, None),
        "One basket of 40 items": (_time_limit_error, basket_sql.format(40), {"min_count": 1}),
        "Rules from one basket of 20": (_time_limit_error, basket_sql.format(20), {"min_count": 1}),
        "Two identical baskets of 100,000": (
            _time_limit_error,
            "FROM range(2) a(tid), range(100000) b(item)",
            {"min_count": 2},
        ),
        "chess at support 0.05": (_time_limit_error, "sales", {"min_support": 0.05}),
    }
    for min_count in (2, 26, 42):
        name = f"Online Retail at count {min_count}"
        jobs[name] = (_time_limit_error, "sales", {"min_count": min_count}, "Online Retail")
        jobs[f"{name}, macro"] = (_time_macro_limit_error, min_count)
    for min_value in (100, 28_414, 45_000):
        options = {"value": "revenue", "min_value": min_value, "min_count": 1, "max_length": 6}
        name = f"Online Retail at value {min_value:,}, length 6"
        jobs[name] = (_time_limit_error, "sales", options, "Online Retail")
    for dataset in ("chess", "T10I4D100K x 10", "retail resampled 1500K", _NIGHTLY_DATASET):
        ensure_database(dataset)  # building it inside a job would inflate the job's peak memory
    print_header("Single jobs", ["Job", "Seconds", "Peak MB", "Outcome"])
    for name, (function, *arguments) in jobs.items():
        result = run_in_subprocess(function, *arguments)
        seconds, outcome = result.value
        memory = "-" if function is _time_nine_baskets_in_shell else f"{result.peak_megabytes:,.0f}"
        print_row(name, format_seconds(seconds), memory, outcome)
