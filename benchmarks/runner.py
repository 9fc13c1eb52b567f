"""Time several miners on one workload, and verify that their results are identical."""

import signal
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from benchmarks.datasets import ensure_database, open_dataset
from benchmarks.measurement import run_in_subprocess
from benchmarks.miners import MINERS
from benchmarks.workloads import Workload

ROUNDS = 3
OWN_MINERS = ("apriori_sql", "macros", "covers", "projection")
SLOW_PEERS = ("mlxtend", "efficient-apriori")
MINERS_WITH_TIMEOUT = (*SLOW_PEERS, "covers", "projection")
TIMEOUT_SECONDS = 10
# Timing stops after a run that exceeds these durations.
_MAX_FIRST_RUN_SECONDS = 5
_MAX_LATER_RUN_SECONDS = 1.5


@dataclass(frozen=True)
class Timing:
    seconds: float
    mining_seconds: float | None = None  # a peer's mining call, without data conversion
    peak_megabytes: float | None = None
    cores: float | None = None  # CPU time divided by wall time
    row_count: int | None = None  # None after a timeout


def time_miners(workload: Workload, miners: Sequence[str]) -> dict[str, Timing]:
    ensure_database(workload.dataset)
    timings, checksums = {}, {}
    for miner in miners:
        result = run_in_subprocess(_time_miner, miner, workload)
        timing, checksum = result.value
        if checksum:
            checksums[miner] = checksum
        timings[miner] = replace(
            timing, peak_megabytes=result.peak_megabytes, row_count=checksum and checksum[0]
        )
    if len(set(checksums.values())) != 1:
        raise SystemExit(f"Checksums differ between miners on {workload.name}: {checksums}")
    return timings


def _time_miner(miner: str, workload: Workload) -> tuple[Timing, Any]:
    """Return the median timing and the result's (row count, hash), which is None on timeout."""
    con = open_dataset(
        workload.dataset,
        memory_limit=workload.memory_limit if miner in OWN_MINERS else None,
        threads=workload.threads,
    )
    if miner == "macros":
        from apriori_sql.macros import render_script

        con.execute(render_script())
    _warm_up(con, miner, workload)
    signal.signal(signal.SIGALRM, _raise_timeout)
    timings: list[Timing] = []
    while len(timings) <= ROUNDS:
        _drop_temporary_tables(con)
        signal.alarm(TIMEOUT_SECONDS if miner in MINERS_WITH_TIMEOUT else 0)
        start_time, start_cpu_time = time.perf_counter(), time.process_time()
        try:
            relation, mining_seconds = MINERS[miner](con, workload)
        except TimeoutError:
            return Timing(TIMEOUT_SECONDS), None
        seconds = time.perf_counter() - start_time
        cores = (time.process_time() - start_cpu_time) / seconds
        timings.append(Timing(seconds, mining_seconds, cores=cores))
        max_seconds = _MAX_FIRST_RUN_SECONDS if len(timings) == 1 else _MAX_LATER_RUN_SECONDS
        if miner in SLOW_PEERS or seconds > max_seconds:
            break
    signal.alarm(0)
    # The first run can be 50% slower, so it is discarded unless it is the only run.
    return _select_median(timings[1:] or timings), _compute_checksum(relation, workload)


def _warm_up(con: Any, miner: str, workload: Workload) -> None:
    """Run `miner` on a tiny table that shadows `sales`, so that its imports are not timed."""
    con.execute("""CREATE TEMP TABLE sales AS
        FROM range(4) a(tid), (VALUES (1), (2), (3)) b(item) WHERE tid <> item""")
    confidence = workload.confidence and 0.5
    MINERS[miner](con, replace(workload, support=0.25, confidence=confidence, has_text_items=False))
    con.execute("DROP TABLE temp.sales")


def _drop_temporary_tables(con: Any) -> None:
    tables = con.execute("SELECT table_name FROM duckdb_tables() WHERE temporary").fetchall()
    for (table,) in tables:
        con.execute(f"DROP TABLE temp.{table}")


def _raise_timeout(*_: object) -> None:
    raise TimeoutError


def _select_median(timings: list[Timing]) -> Timing:
    median_seconds = statistics.median_low(timing.seconds for timing in timings)
    return next(timing for timing in timings if timing.seconds == median_seconds)


def _compute_checksum(relation: Any, workload: Workload) -> Any:
    list_columns = ["antecedent", "consequent"] if workload.confidence else ["itemset"]
    keys = ", ".join(f"list_sort({column})::VARCHAR" for column in list_columns)
    return relation.aggregate(f"count(*), sum(hash({keys}, count::BIGINT))").fetchall()[0]
