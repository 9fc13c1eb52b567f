"""Time mining by value against rusket's HUPM and SPMF's FHM+, from a table to a table.

FHM+ is SPMF's high-utility miner with a length limit. Values are whole cents, because it reads
integers. Every miner must return the same itemsets, with values that differ by at most 0.1%,
because HUPM sums in single precision.

APRIORI_SQL_PEER_TIMEOUT sets the seconds after which a peer is stopped. Its ratio is then a lower
bound.
"""

import math
import multiprocessing
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import apriori_sql
from benchmarks.datasets import open_dataset
from benchmarks.measurement import time_call
from benchmarks.output import format_seconds, format_timeout, print_header, print_row
from benchmarks.sequences import find_spmf_jar

_TIMEOUT_SECONDS = float(os.environ.get("APRIORI_SQL_PEER_TIMEOUT", "600"))
# Without returns, postage and manual charges.
_RETAIL_SQL = """
    SELECT dense_rank() OVER (ORDER BY tid)::INT AS tid,
      dense_rank() OVER (ORDER BY item)::INT AS item, round(100 * sum(revenue))::BIGINT AS cents
    FROM sales WHERE revenue > 0 AND item NOT IN ('POST', 'DOT', 'M') GROUP BY tid, item"""
# Prices are log-uniform from 0.10 to 100, and quantities are from 1 to 5.
_GENERATED_SQL = """
    SELECT tid, item + 1 AS item,
      round(10 * pow(1000, hash(item) % 1000 / 1000))::BIGINT
        * (1 + hash(tid::BIGINT * 100003 + item) % 5)::BIGINT AS cents
    FROM sales"""


class Case(NamedTuple):
    dataset: str
    min_cents: int
    max_length: int


CASES = (
    Case("Online Retail", 2_841_400, 2),
    Case("Online Retail", 2_841_400, 3),
    Case("Quest 1M short", 2_000_000, 4),
    Case("Quest 1M long", 5_000_000, 3),
    Case("Quest 1M skewed", 3_000_000, 3),
)


def _run_own(con: Any, case: Case) -> None:
    options = {"min_value": case.min_cents, "min_count": 1, "max_length": case.max_length}
    with apriori_sql.mine("priced", con=con, value="cents", **options) as result:
        result.itemsets.query("mined", "CREATE OR REPLACE TEMP TABLE result AS FROM mined")


def _run_hupm(con: Any, case: Case) -> None:
    import rusket

    baskets = con.sql("SELECT list(item), list(cents::DOUBLE) FROM priced GROUP BY tid").fetchall()
    items, values = map(list, zip(*baskets, strict=True))
    con.register("mined", rusket.HUPM(items, values, case.min_cents, case.max_length).mine())
    con.execute(
        "CREATE OR REPLACE TEMP TABLE result AS SELECT itemset, utility AS value FROM mined"
    )


def _run_spmf(con: Any, case: Case) -> None:
    with tempfile.TemporaryDirectory() as directory:
        input_path, output_path = Path(directory, "input.txt"), Path(directory, "output.txt")
        con.execute(f"""COPY (
            SELECT concat_ws(':', string_agg(item, ' '), sum(cents), string_agg(cents, ' '))
            FROM priced GROUP BY tid) TO '{input_path}' (HEADER 0)""")
        arguments = ["FHM+", input_path, output_path, case.min_cents, 1, case.max_length]
        command = map(str, ["java", "-jar", find_spmf_jar(), "run", *arguments])
        subprocess.run([*command], check=True, capture_output=True, timeout=_TIMEOUT_SECONDS)
        con.execute(f"""CREATE OR REPLACE TEMP TABLE result AS
            SELECT string_split(trim(column0), ' ') AS itemset, column1[6:] AS value
            FROM read_csv('{output_path}', delim = '#', header = false, all_varchar = true)""")


type Miner = Callable[[Any, Case], None]


def _time_miner(run_miner: Miner, case: Case, rounds: int) -> tuple[float, list[Any]]:
    con = open_dataset(case.dataset)
    source_sql = _RETAIL_SQL if case.dataset == "Online Retail" else _GENERATED_SQL
    con.execute(f"CREATE TEMP TABLE priced AS {source_sql} ORDER BY tid")
    seconds, _ = time_call(lambda: run_miner(con, case), rounds)
    rows = con.sql("SELECT list_sort(itemset::INT[]), value::BIGINT FROM result ORDER BY ALL")
    return seconds, rows.fetchall()


def _time_peer(run_miner: Miner, case: Case, expected_rows: list[Any]) -> float | None:
    """Return None after a timeout. A process of its own lets native code be stopped."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        job = pool.apply_async(_time_miner, (run_miner, case, 1))
        try:
            # SPMF has its own timeout, which also ends its Java process.
            seconds, rows = job.get(None if run_miner is _run_spmf else _TIMEOUT_SECONDS + 3)
        except multiprocessing.TimeoutError, subprocess.TimeoutExpired:
            return None
    is_equal = len(rows) == len(expected_rows) and all(
        row[0] == expected[0] and math.isclose(row[1], expected[1], rel_tol=1e-3)
        for row, expected in zip(rows, expected_rows, strict=True)
    )
    assert is_equal, f"{run_miner.__name__} returned other itemsets for {case}."
    return seconds


def run_value_suite() -> None:
    peers: dict[str, Miner] = {"rusket HUPM": _run_hupm}
    if find_spmf_jar():
        peers["SPMF FHM+"] = _run_spmf
    peer_columns = [column for name in peers for column in (name, "Ratio")]
    print_header("Mining by value", ["Data, value, length", "Rows", "apriori_sql", *peer_columns])
    for case in CASES:
        own_seconds, rows = _time_miner(_run_own, case, rounds=3)
        cells = []
        for run_miner in peers.values():
            if seconds := _time_peer(run_miner, case, rows):
                cells += [format_seconds(seconds), f"{seconds / own_seconds:.1f}"]
            else:
                cells += [
                    format_timeout(_TIMEOUT_SECONDS),
                    f"> {_TIMEOUT_SECONDS / own_seconds:.0f}",
                ]
        name = f"{case.dataset}, {case.min_cents // 100:,}, {case.max_length}"
        print_row(name, f"{len(rows):,}", format_seconds(own_seconds), *cells)
