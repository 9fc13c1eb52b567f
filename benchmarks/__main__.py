"""python -m benchmarks [SUITE ...] prints Markdown tables. By default, every suite runs."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks import (
    calibration,
    comparison,
    engines,
    features,
    item_constraints,
    limits,
    pairs,
    sequences,
    sweep,
    value,
    workloads,
)
from benchmarks.output import format_seconds, format_timeout, print_header, print_row, render_chart
from benchmarks.runner import OWN_MINERS, SLOW_PEERS, Timing, time_miners
from benchmarks.workloads import Workload

PYTHON_API = "apriori_sql"


class PeerSuite(NamedTuple):
    """Workloads on which apriori_sql is timed against other libraries."""

    title: str
    workloads: Sequence[Workload]
    miners: Sequence[str]


# PyFIM is absent from the suites with multi-item consequents, which it does not support.
PEER_SUITES = {
    "rules": PeerSuite("Rules", workloads.RULES, (PYTHON_API, "macros", "rusket", *SLOW_PEERS)),
    "single": PeerSuite(
        "Rules with one item on the right",
        workloads.SINGLE_CONSEQUENT,
        (PYTHON_API, "rusket", "PyFIM"),
    ),
    "itemsets": PeerSuite(
        "Itemsets alone", workloads.ITEMSETS, (PYTHON_API, "macros", "rusket", "PyFIM")
    ),
    "tables": PeerSuite("Categorical tables", workloads.CATEGORICAL, (PYTHON_API, "rusket")),
    "shops": PeerSuite("Large shop data", workloads.SHOPS, (PYTHON_API, "rusket")),
    "held-out": PeerSuite(
        "Rules, held out from tuning", workloads.HELD_OUT, (PYTHON_API, "macros", "rusket")
    ),
}


def _format_timing(timing: Timing) -> str:
    if timing.row_count is None:
        return format_timeout(timing.seconds)
    mining = "" if timing.mining_seconds is None else f" ({format_seconds(timing.mining_seconds)})"
    return f"{format_seconds(timing.seconds)}{mining}, {timing.peak_megabytes:,.0f} MB"


def _compute_speedup(timings: dict[str, Timing], peers: Sequence[str]) -> float:
    return min(timings[peer].seconds for peer in peers) / timings[PYTHON_API].seconds


def run_peer_suite(suite: PeerSuite) -> list[tuple[str, float]]:
    """Print the suite's table, and return (workload name, speedup over the fastest peer)."""
    print_header(suite.title, ["Data, thresholds", "Rows", *suite.miners, "Ratio", "Cores"])
    peers = [miner for miner in suite.miners if miner not in OWN_MINERS]
    results = []
    for workload in suite.workloads:
        timings = time_miners(workload, suite.miners)
        results.append((workload.name, timings))
        print_row(
            workload.name,
            f"{timings[PYTHON_API].row_count:,}",
            *map(_format_timing, timings.values()),
            f"{_compute_speedup(timings, peers):.2f}",
            f"{timings[PYTHON_API].cores:.1f}",
        )
    baselines = {"the fastest peer": peers} | {peer: [peer] for peer in SLOW_PEERS if peer in peers}
    means = []
    for name, baseline in baselines.items():
        mean = geometric_mean(_compute_speedup(timings, baseline) for _, timings in results)
        means.append(f"{mean:.2f} against {name}")
    print(f"\nGeometric mean: {'; '.join(means)}.")
    return [(name, _compute_speedup(timings, peers)) for name, timings in results]


def run_scale_suite() -> None:
    miners = (PYTHON_API, "rusket")
    print_header("Large inputs", ["Data, support", "Our limit, threads", "Rows", *miners])
    for workload in workloads.SCALE:
        timings = time_miners(workload, miners)
        print_row(
            workload.name,
            f"{workload.memory_limit}, {workload.threads}",
            f"{timings[PYTHON_API].row_count:,}",
            *map(_format_timing, timings.values()),
        )


OTHER_SUITES = {
    "sweep": sweep.run_sweep_suite,
    "scale": run_scale_suite,
    "features": features.run_features_suite,
    "questions": item_constraints.run_item_constraints_suite,
    "comparing": comparison.run_comparison_suite,
    "compare-calibration": comparison.run_compare_calibration,
    "negative-calibration": pairs.run_negative_calibration,
    "sequences": sequences.run_sequences_suite,
    "calibration": calibration.run_calibration_suite,
    "large-sequences": sequences.run_large_sequences_suite,
    "value": value.run_value_suite,
    "limits": limits.run_limits_suite,
    "postgres": engines.run_postgres_suite,
    "spark": engines.run_spark_suite,
    "spark-sequences": sequences.run_spark_sequences_suite,
}


def main() -> None:
    suite_names = [*PEER_SUITES, *OTHER_SUITES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=", ".join(suite_names))
    parser.add_argument("--chart", type=Path, help="write the ratios as an SVG file")
    arguments = parser.parse_args()
    if unknown_names := set(arguments.suites) - set(suite_names):
        parser.error(f"unknown suite: {', '.join(sorted(unknown_names))}")
    speedups = {}
    for name in arguments.suites or suite_names:
        if name in PEER_SUITES:
            speedups[PEER_SUITES[name].title] = run_peer_suite(PEER_SUITES[name])
        else:
            OTHER_SUITES[name]()
    if arguments.chart:
        arguments.chart.write_text(render_chart(speedups))


if __name__ == "__main__":
    main()
