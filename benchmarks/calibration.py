"""How often the tests of `mine` report a rule in data without one, and find a planted one."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import duckdb
import pyarrow as pa

import apriori_sql
from benchmarks.datasets import attach_online_retail, get_public_data_path
from benchmarks.output import print_header, print_row
from tests.simulations import generate_customer_baskets, plant_pair

_TRADES_PER_BASKET = 5
_PLANTED_PAIR = (-1, -2)

type Baskets = list[set[int]]
type Generator = Callable[[int], tuple[Baskets, Sequence[int] | None]]


def shuffle_items(baskets: Baskets, seed: int) -> None:
    """Apply Curveball trades, which keep every basket's size and every item's count."""
    rng = random.Random(seed)
    for _ in range(_TRADES_PER_BASKET * len(baskets)):
        first, second = rng.sample(range(len(baskets)), 2)
        shared = baskets[first] & baskets[second]
        traded = sorted(baskets[first] ^ baskets[second])
        rng.shuffle(traded)
        split_index = len(baskets[first]) - len(shared)
        baskets[first] = shared.union(traded[:split_index])
        baskets[second] = shared.union(traded[split_index:])


def _build_shuffler(named_baskets: Sequence[Sequence[str]]) -> Generator:
    """Each call continues the shuffle of the previous call, and returns a copy."""
    item_ids: dict[str, int] = {}
    baskets = [{item_ids.setdefault(x, len(item_ids)) for x in items} for items in named_baskets]
    shuffle_items(baskets, seed=-1)

    def generate_baskets(seed: int) -> tuple[Baskets, None]:
        shuffle_items(baskets, seed)
        return [set(basket) for basket in baskets], None

    return generate_baskets


def _generate_customers(seed: int) -> tuple[Baskets, Sequence[int]]:
    customers, baskets = zip(*generate_customer_baskets(seed, customer_count=200), strict=True)
    return list(baskets), customers


def _mine_sides(baskets: Baskets, customers: Sequence[int] | None, **options: Any) -> list[Any]:
    tids = [tid for tid, basket in enumerate(baskets) for _ in basket]
    columns = {"tid": tids, "item": [item for basket in baskets for item in basket]}
    if customers:
        columns["customer_id"] = [customers[tid] for tid in tids]
    with apriori_sql.mine(pa.table(columns), max_length=3, **options) as result:
        return list(result.rules.select("antecedent || consequent").fetchall())


def _measure_calibration(name: str, generate: Generator, run_count: int, min_count: int) -> None:
    """Run `alpha` on each data set, then `productive` with a pair planted at twice `min_count`."""
    false_run_counts = {"alpha": 0, "productive": 0}
    found_count = 0
    for seed in range(run_count):
        baskets, customers = generate(seed)
        if seed == 0:
            textbook_rules = _mine_sides(
                baskets,
                None,
                min_count=min_count,
                alpha=0.05,
                null_model="independence",
            )
        rules = _mine_sides(baskets, customers, min_count=min_count, alpha=0.05)
        false_run_counts["alpha"] += bool(rules)

        plant_pair(baskets, seed, share=2 * min_count / len(baskets), pair=_PLANTED_PAIR)
        rules = _mine_sides(baskets, customers, min_count=min_count, productive=True)
        is_planted = [set(items) == set(_PLANTED_PAIR) for (items,) in rules]
        found_count += any(is_planted)
        false_run_counts["productive"] += not all(is_planted)
    print_row(name, run_count, f"{len(textbook_rules):,}", *false_run_counts.values(), found_count)


def run_calibration_suite() -> None:
    columns = ["Runs", "Textbook rules in one run", "Runs with a false rule: alpha", "productive"]
    print_header("Calibration", ["Data, count", *columns, "Planted pair found"])
    lines = get_public_data_path("real/groceries.csv").read_text(encoding="utf-8").splitlines()
    groceries = _build_shuffler([line.split(",") for line in lines])
    _measure_calibration("Groceries shuffled, 20", groceries, 100, 20)

    with duckdb.connect() as con:
        select = "SELECT list(DISTINCT item ORDER BY item) FROM ({}) GROUP BY tid ORDER BY tid"
        rows = con.execute(select.format(attach_online_retail(con))).fetchall()
    online_retail = _build_shuffler([items for (items,) in rows])
    _measure_calibration("Online Retail shuffled, 130", online_retail, 20, 130)
    _measure_calibration("Customers with random favorites, 30", _generate_customers, 100, 30)
