"""Time synthetic data sets with random parameters, to find inputs on which a peer is faster."""

import math
import os
import random
from collections.abc import Iterator
from statistics import geometric_mean

from benchmarks.datasets import open_dataset
from benchmarks.output import format_seconds, format_timeout, print_header, print_row
from benchmarks.runner import Timing, time_miners
from benchmarks.workloads import Workload

WORKLOAD_COUNT = 12
_MAX_ROWS = 12_000_000
_SAMPLE_BASKETS = 20_000
_MINERS = ("apriori_sql", "covers", "projection", "rusket")


def generate_workloads(seed: int) -> Iterator[Workload]:
    rng = random.Random(seed)

    def draw_log_uniform(low: int, high: int) -> int:
        """Draw a log-uniform integer, rounded to two significant digits."""
        return int(float(f"{math.exp(rng.uniform(math.log(low), math.log(high))):.2g}"))

    for index in range(WORKLOAD_COUNT):
        basket_size, skew = draw_log_uniform(4, 40), rng.choice([1, 2, 3])
        basket_count = draw_log_uniform(10_000, min(3_000_000, _MAX_ROWS // basket_size))
        item_count = draw_log_uniform(max(30, 2 * basket_size), 50_000)
        if index % 3 == 0:
            max_cardinality = draw_log_uniform(4, 400)
            dataset = f"Survey {basket_count} {max(basket_size, 8)} {max_cardinality} {skew} {seed}"
        else:
            dataset = f"Quest {basket_count * basket_size} {basket_size} {item_count} {skew} {seed}"
        yield Workload(dataset, _estimate_support(dataset, draw_log_uniform(1000, 500_000)))


def _estimate_support(dataset: str, target_itemset_count: int) -> float:
    """Estimate from the first baskets the support that yields `target_itemset_count` itemsets."""
    import fim

    sample_sql = f"SELECT list(item) FROM sales WHERE tid < {_SAMPLE_BASKETS} GROUP BY tid"
    baskets = [items for (items,) in open_dataset(dataset).execute(sample_sql).fetchall()]
    min_count = len(baskets) / 2
    while min_count > 8:
        spectrum = dict(fim.fpgrowth(baskets, "s", supp=-int(min_count), report="#"))
        if sum(spectrum.values()) >= target_itemset_count:
            break
        min_count *= 0.7 if min_count > len(baskets) / 100 else 0.85
    return float(f"{min_count / len(baskets):.2g}")


def _format_timing(timing: Timing) -> str:
    if timing.row_count is None:
        return format_timeout(timing.seconds)
    return format_seconds(timing.seconds)


def run_sweep_suite() -> None:
    columns = ["Data, support", "Itemsets", *_MINERS, "Ratio", "Auto over best", "Cores"]
    print_header("The sweep", columns)
    speedups = []
    for workload in generate_workloads(int(os.environ.get("APRIORI_SQL_SEED", "1"))):
        timings = list(time_miners(workload, _MINERS).values())
        auto_timing, *counter_timings, peer_timing = timings
        speedups.append(peer_timing.seconds / auto_timing.seconds)
        counter_seconds = [
            timing.seconds for timing in counter_timings if timing.row_count is not None
        ]
        print_row(
            workload.name,
            f"{auto_timing.row_count:,}",
            *map(_format_timing, timings),
            f"{speedups[-1]:.2f}",
            f"{auto_timing.seconds / min(counter_seconds):.2f}" if counter_seconds else "-",
            f"{auto_timing.cores:.1f}",
        )
    print(f"\nGeometric mean: {geometric_mean(speedups):.2f}; lowest: {min(speedups):.2f}.")
